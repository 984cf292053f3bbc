// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics
// REFERENCE: differs, it crashes on these, accepts them or miscompiles them

// More sizes than loops.
!op = !transform.any_op
func.func @f(%a: tensor<4x6xf32>, %b: tensor<6x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  // expected-note @below {{target op}}
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x6xf32>, tensor<6x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    // expected-error @below {{there is a tile size #3, but the op has only 3 loops}}
    %r:5 = transform.structured.fuse %op tile_sizes [2, 2, 2, 2] : (!op) -> (!op, !op, !op, !op, !op)
    transform.yield
  }
}

// -----

// A negative thread count.
!op = !transform.any_op
func.func @f(%a: tensor<4x6xf32>, %b: tensor<6x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  // expected-note @below {{target op}}
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x6xf32>, tensor<6x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    // expected-error @below {{thread count #0 is -2}}
    %r:2 = transform.structured.tile_using_forall %op num_threads [-2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A mapping of the wrong length.
!op = !transform.any_op
func.func @f(%a: tensor<4x6xf32>, %b: tensor<6x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  // expected-note @below {{target op}}
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x6xf32>, tensor<6x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    // expected-error @below {{the mapping has 1 entries for 2 parallel loops}}
    %r:2 = transform.structured.tile_using_forall %op num_threads [2, 2] (mapping = [#gpu.thread<x>]) : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// No size but 0: no loop.
!op = !transform.any_op
func.func @f(%a: tensor<4x6xf32>, %b: tensor<6x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x6xf32>, tensor<6x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:2 = transform.structured.tile_using_forall %op tile_sizes [0, 0] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A softmax along its own axis.
!op = !transform.any_op
func.func @f(%a: tensor<6x10xf32>, %c: tensor<6x10xf32>) -> tensor<6x10xf32> {
  // expected-note @below {{target op}}
  %0 = linalg.softmax {root} dimension(1) ins(%a : tensor<6x10xf32>) outs(%c : tensor<6x10xf32>) -> tensor<6x10xf32>
  return %0 : tensor<6x10xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    // expected-error @below {{it normalises along dimension 1}}
    %r:2 = transform.structured.tile_using_for %op tile_sizes [0, 4] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A factor that does not divide.
!op = !transform.any_op
func.func @f(%a: tensor<4x10xf32>, %b: tensor<10x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x10xf32>, tensor<10x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    // expected-error @below {{failed to apply}}
    %r:4 = transform.structured.split_reduction %op {split_factor = 4} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// A combiner that is not associative.
!op = !transform.any_op
func.func @subf(%a: tensor<8xf32>, %c: tensor<f32>) -> tensor<f32> {
  // expected-note @below {{target op}}
  %0 = linalg.reduce ins(%a : tensor<8xf32>) outs(%c : tensor<f32>) dimensions = [0] {root}
    (%x: f32, %y: f32) {
      %z = arith.subf %x, %y : f32
      linalg.yield %z : f32
    }
  return %0 : tensor<f32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    // expected-error @below {{failed to tile using partial reduction}}
    %r:4 = transform.structured.tile_reduction_using_for %op by tile_sizes = [4] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// A negative split point.
!op = !transform.any_op
func.func @f(%a: tensor<4x6xf32>, %b: tensor<6x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  // expected-note @below {{target op}}
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x6xf32>, tensor<6x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    // expected-error @below {{the split point is -1}}
    %r = transform.structured.split %op after -1 {dimension = 0} : !op
    transform.yield
  }
}

// -----

// The fill stays outside a reduction loop.
!op = !transform.any_op
func.func @f(%a: tensor<4x6xf32>, %b: tensor<6x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %zero = arith.constant 0.0 : f32
  %init = linalg.fill ins(%zero : f32) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x6xf32>, tensor<6x8xf32>) outs(%init : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:3 = transform.structured.fuse %op tile_sizes [2, 0, 3] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// And cannot be moved into one.
!op = !transform.any_op
func.func @f(%a: tensor<4x6xf32>, %b: tensor<6x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %zero = arith.constant 0.0 : f32
  // expected-note @below {{producer}}
  %init = linalg.fill ins(%zero : f32) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  // expected-note @below {{containing op}}
  // expected-warning @below {{not thread safe}}
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x6xf32>, tensor<6x8xf32>) outs(%init : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %r:2 = transform.structured.tile_using_forall %op tile_sizes [0, 0, 3] : (!op) -> (!op, !op)
    // expected-error @below {{could not fuse 'linalg.fill' into 'scf.forall'}}
    %f:2 = transform.structured.fuse_into_containing_op %fill into %r#1 : (!op, !op) -> (!op, !op)
    transform.yield
  }
}
