// RUN: transformd opt -transform-interpreter -split-input-file
// REFERENCE: differs, mlir-opt miscompiles each of these

// Spare lanes do not overwrite what follows the slice.
!op = !transform.any_op
func.func @f(%a: tensor<3xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %one = arith.constant 1.0 : f32
  %r = tensor.insert_slice %a into %b[2] [3] [1] : tensor<3xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["tensor.insert_slice"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [4] : !op
    transform.yield
  }
}

// -----

// Every other element is a gather.
!op = !transform.any_op
func.func @f(%table: tensor<9x9xf32>, %at: index, %out: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%out : tensor<1x4xf32>) {
  ^bb0(%old: f32):
    %j = linalg.index 1 : index
    %k = arith.addi %j, %j : index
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

// Unsigned factors stay unsigned.
!op = !transform.any_op
func.func @f(%a0: tensor<2x3xi8>, %a1: tensor<3x4xi8>, %a2: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %r = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a0, %a1 : tensor<2x3xi8>, tensor<3x4xi8>)
      outs(%a2 : tensor<2x4xi32>) -> tensor<2x4xi32>
  return %r : tensor<2x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.structured.vectorize %op {create_named_contraction} : !op
    transform.yield
  }
}

// -----

// Spare lanes divide by 1.
!op = !transform.any_op
func.func @f(%a0: tensor<3xi32>, %a1: tensor<3xi32>, %a2: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.div ins(%a0, %a1 : tensor<3xi32>, tensor<3xi32>)
      outs(%a2 : tensor<3xi32>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.div"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [4] : !op
    transform.yield
  }
}

// -----

// A term that is the same in each iteration is still added each time.
!op = !transform.any_op
func.func @f(%a0: tensor<5xi32>, %a1: tensor<i32>) -> tensor<i32> {
  %r = linalg.generic {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]}
      ins(%a0 : tensor<5xi32>)
      outs(%a1 : tensor<i32>) {
  ^bb0(%x: i32, %count: i32):
    %one = arith.constant 1 : i32
    %more = arith.addi %count, %one : i32
    linalg.yield %more : i32
  } -> tensor<i32>
  return %r : tensor<i32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}
