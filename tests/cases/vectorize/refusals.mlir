// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

// No sizes for a dynamic shape.
!op = !transform.any_op
func.func @f(%a0: tensor<?xf32>, %a1: tensor<?xf32>, %a2: tensor<?xf32>) -> tensor<?xf32> {
  // expected-error @below {{Attempted to vectorize, but failed}}
  %r = linalg.add ins(%a0, %a1 : tensor<?xf32>, tensor<?xf32>)
      outs(%a2 : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}

// -----

// Too few lanes.
!op = !transform.any_op
func.func @f(%a0: tensor<9xf32>, %a1: tensor<9xf32>, %a2: tensor<9xf32>) -> tensor<9xf32> {
  // expected-error @below {{Attempted to vectorize, but failed}}
  %r = linalg.add ins(%a0, %a1 : tensor<9xf32>, tensor<9xf32>)
      outs(%a2 : tensor<9xf32>) -> tensor<9xf32>
  return %r : tensor<9xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [8] : !op
    transform.yield
  }
}

// -----

// Too many sizes.
!op = !transform.any_op
func.func @f(%a0: tensor<8xf32>, %a1: tensor<8xf32>, %a2: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{Attempted to vectorize, but failed}}
  %r = linalg.add ins(%a0, %a1 : tensor<8xf32>, tensor<8xf32>)
      outs(%a2 : tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [8, 1] : !op
    transform.yield
  }
}

// -----

// No vector holds complex numbers.
!op = !transform.any_op
func.func @f(%a0: tensor<8xcomplex<f32>>, %a1: tensor<8xcomplex<f32>>, %a2: tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>> {
  // expected-error @below {{Attempted to vectorize, but failed}}
  %r = linalg.add ins(%a0, %a1 : tensor<8xcomplex<f32>>, tensor<8xcomplex<f32>>)
      outs(%a2 : tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>>
  return %r : tensor<8xcomplex<f32>>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}

// -----

// Two windows.
!op = !transform.any_op
func.func @f(%a0: tensor<4x4xf32>, %a1: tensor<2x2xf32>, %a2: tensor<3x3xf32>) -> tensor<3x3xf32> {
  // expected-error @below {{Attempted to vectorize, but failed}}
  %r = linalg.conv_2d ins(%a0, %a1 : tensor<4x4xf32>, tensor<2x2xf32>)
      outs(%a2 : tensor<3x3xf32>) -> tensor<3x3xf32>
  return %r : tensor<3x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.conv_2d"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}

// -----

// A scalable loop that is not innermost.
!op = !transform.any_op
func.func @f(%a0: tensor<?x5xf32>, %a1: tensor<5x?xf32>, %a2: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{Attempted to vectorize, but failed}}
  %r = linalg.matmul ins(%a0, %a1 : tensor<?x5xf32>, tensor<5x?xf32>)
      outs(%a2 : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [[2], 4, 5] : !op
    transform.yield
  }
}

// -----

// Not an op that has a vector form.
!op = !transform.any_op
// expected-error @below {{Unsupported Op, cannot vectorize}}
func.func @f(%a0: tensor<8xf32>, %a1: tensor<8xf32>, %a2: tensor<8xf32>) -> tensor<8xf32> {
  %r = linalg.add ins(%a0, %a1 : tensor<8xf32>, tensor<8xf32>)
      outs(%a2 : tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}

// -----

// A size that is not a constant.
!op = !transform.any_op
func.func @f(%a0: tensor<?xf32>, %a1: tensor<?xf32>, %a2: tensor<?xf32>) -> tensor<?xf32> {
  %n = vector.vscale
  %r = linalg.add ins(%a0, %a1 : tensor<?xf32>, tensor<?xf32>)
      outs(%a2 : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    %n = transform.structured.match ops{["vector.vscale"]} in %root : (!op) -> !op
    // expected-error @below {{requires param or handle to be the result of a constant like op}}
    transform.structured.vectorize %op vector_sizes [%n] : !op, !op
    transform.yield
  }
}

// -----

// A size handle that points at nothing.
!op = !transform.any_op
func.func @f(%a0: tensor<?xf32>, %a1: tensor<?xf32>, %a2: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.add ins(%a0, %a1 : tensor<?xf32>, tensor<?xf32>)
      outs(%a2 : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    %n = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op
    // expected-error @below {{requires param or handle that is mapped to 1 payload op}}
    transform.structured.vectorize %op vector_sizes [%n] : !op, !op
    transform.yield
  }
}

// -----

// A size that is not an index.
!op = !transform.any_op
func.func @f(%a0: tensor<?xf32>, %a1: tensor<?xf32>, %a2: tensor<?xf32>) -> tensor<?xf32> {
  %n = arith.constant 4 : i32
  %r = linalg.add ins(%a0, %a1 : tensor<?xf32>, tensor<?xf32>)
      outs(%a2 : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    %n = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op
    // expected-error @below {{requires param or handle to be result of op with 1 index result}}
    transform.structured.vectorize %op vector_sizes [%n] : !op, !op
    transform.yield
  }
}

// -----

// Children of an op that is not isolated.
!op = !transform.any_op
func.func @f(%a0: tensor<8xf32>, %a1: tensor<8xf32>, %a2: tensor<8xf32>) -> tensor<8xf32> {
  // expected-note @below {{non-isolated target}}
  %r = linalg.add ins(%a0, %a1 : tensor<8xf32>, tensor<8xf32>)
      outs(%a2 : tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    // expected-error @below {{requires isolated-from-above targets}}
    %g = transform.structured.vectorize_children_and_apply_patterns %op : (!op) -> !op
    transform.yield
  }
}
