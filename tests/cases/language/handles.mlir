// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

// A consumed handle may not be used again.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  // expected-note @below {{ancestor payload op}}
  // expected-note @below {{nested payload op}}
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-note @below {{handle to invalidated ops}}
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-note @below {{consumes its operand #0}}
    %r:2 = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)
    // expected-error @below {{uses a handle invalidated by a previously executed transform op}}
    transform.debug.emit_remark_at %op, "stale" : !op
    transform.yield
  }
}

// -----

// A handle to an ancestor survives.
!op = !transform.any_op
// expected-remark @below {{alive}}
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %f = transform.get_parent_op %op {isolated_from_above} : (!op) -> !op
    %r:2 = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.debug.emit_remark_at %f, "alive" : !op
    transform.yield
  }
}

// -----

// A typed handle is checked when it is bound.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  // expected-note @below {{payload operation}}
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-error @below {{incompatible payload operation name}}
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !transform.op<"scf.for">
    transform.yield
  }
}

// -----

// Filters on interface and types.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  // expected-remark @below {{found}}
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} filter_result_type = tensor<10x8xf32> in %root : (!op) -> !op
    transform.debug.emit_remark_at %op, "found" : !op
    transform.yield
  }
}
