// RUN: transformd opt -transform-interpreter -split-input-file

// A pack pads by reading past the end.
!op = !transform.any_op
func.func @f(%a: tensor<7x3xf32>, %b: tensor<3x2x4xf32>) -> tensor<3x2x4xf32> {
  %one = arith.constant 1.0 : f32
  %r = linalg.pack %a padding_value(%one : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [4]
      into %b : tensor<7x3xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.pack"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}

// -----

// Or with a mask.
!op = !transform.any_op
func.func @f(%a: tensor<7x3xf32>, %b: tensor<3x2x4xf32>) -> tensor<3x2x4xf32> {
  %one = arith.constant 1.0 : f32
  %r = linalg.pack %a padding_value(%one : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [4]
      into %b : tensor<7x3xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.pack"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [4, 2, 4] : !op
    transform.yield
  }
}

// -----

// An unpack drops the padding.
!op = !transform.any_op
func.func @f(%a: tensor<3x2x4xf32>, %b: tensor<3x7xf32>) -> tensor<3x7xf32> {
  %one = arith.constant 1.0 : f32
  %r = linalg.unpack %a inner_dims_pos = [1] inner_tiles = [4] into %b : tensor<3x2x4xf32> -> tensor<3x7xf32>
  return %r : tensor<3x7xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.unpack"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}

// -----

// A pad.
!op = !transform.any_op
func.func @f(%a: tensor<?x2xf32>, %b: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %one = arith.constant 1.0 : f32
  %r = tensor.pad %a low[0, 0] high[1, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : f32
  } : tensor<?x2xf32> to tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [4, 4] : !op
    transform.yield
  }
}

// -----

// A pad at the start is a fill and an insertion.
!op = !transform.any_op
func.func @f(%a: tensor<2x2xf32>, %b: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %one = arith.constant 1.0 : f32
  %r = tensor.pad %a low[1, 0] high[1, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : f32
  } : tensor<2x2xf32> to tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %g = transform.structured.vectorize_children_and_apply_patterns %f {vectorize_padding} : (!op) -> !op
    transform.yield
  }
}

// -----

// An insertion.
!op = !transform.any_op
func.func @f(%a: tensor<3xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %one = arith.constant 1.0 : f32
  %r = tensor.insert_slice %a into %b[2] [3] [1] : tensor<3xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["tensor.insert_slice"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}
