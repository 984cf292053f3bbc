// RUN: transformd opt -transform-interpreter -split-input-file

// A row.
!op = !transform.any_op
func.func @f(%table: tensor<9x9xf32>, %at: index, %out: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%out : tensor<1x3xf32>) {
  ^bb0(%old: f32):
    %j = linalg.index 1 : index
    %k = affine.apply affine_map<(j)[at] -> (j + at)>(%j)[%at]
    %x = tensor.extract %table[%at, %k] : tensor<9x9xf32>
    linalg.yield %x : f32
  } -> tensor<1x3xf32>
  return %r : tensor<1x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [1, 4] {vectorize_nd_extract} : !op
    transform.yield
  }
}

// -----

// A column is a gather.
!op = !transform.any_op
func.func @f(%table: tensor<9x9xf32>, %at: index, %out: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%out : tensor<1x4xf32>) {
  ^bb0(%old: f32):
    %j = linalg.index 1 : index
    %k = affine.apply affine_map<(j)[at] -> (j + at)>(%j)[%at]
    %x = tensor.extract %table[%k, %at] : tensor<9x9xf32>
    linalg.yield %x : f32
  } -> tensor<1x4xf32>
  return %r : tensor<1x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    transform.structured.vectorize %op {vectorize_nd_extract} : !op
    transform.yield
  }
}

// -----

// So is a row that wraps around.
!op = !transform.any_op
func.func @f(%table: tensor<9x9xf32>, %at: index, %out: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%out : tensor<1x4xf32>) {
  ^bb0(%old: f32):
    %j = linalg.index 1 : index
    %k = affine.apply affine_map<(j)[at] -> ((j + at) mod 9)>(%j)[%at]
    %x = tensor.extract %table[%at, %k] : tensor<9x9xf32>
    linalg.yield %x : f32
  } -> tensor<1x4xf32>
  return %r : tensor<1x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    transform.structured.vectorize %op {vectorize_nd_extract} : !op
    transform.yield
  }
}

// -----

// One element for all lanes.
!op = !transform.any_op
func.func @f(%table: tensor<9x9xf32>, %at: index, %out: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%out : tensor<1x4xf32>) {
  ^bb0(%old: f32):
    %j = linalg.index 1 : index
    %k = affine.apply affine_map<(j)[at] -> (j + at)>(%j)[%at]
    %x = tensor.extract %table[%at, %at] : tensor<9x9xf32>
    linalg.yield %x : f32
  } -> tensor<1x4xf32>
  return %r : tensor<1x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %g = transform.structured.vectorize_children_and_apply_patterns %f {vectorize_nd_extract} : (!op) -> !op
    transform.yield
  }
}
