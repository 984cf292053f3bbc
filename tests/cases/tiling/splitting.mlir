// RUN: transformd opt -transform-interpreter -split-input-file

// At a point that may lie past the end.
!op = !transform.any_op
func.func @f(%a: tensor<?x6xf32>, %b: tensor<6x8xf32>, %c: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<?x6xf32>, tensor<6x8xf32>) outs(%c : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %0 : tensor<?x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r = transform.structured.split %op after 4 {dimension = 0} : !op
    transform.yield
  }
}

// -----

// 13 is 3 * 3 + 4.
!op = !transform.any_op
func.func @f(%a: tensor<13x6xf32>, %b: tensor<6x8xf32>, %c: tensor<13x8xf32>) -> tensor<13x8xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<13x6xf32>, tensor<6x8xf32>) outs(%c : tensor<13x8xf32>) -> tensor<13x8xf32>
  return %0 : tensor<13x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %low, %high, %at = transform.structured.multitile_sizes %op {dimension = 0, target_size = 4} : (!op) -> !transform.param<i64>
    %r = transform.structured.split %op after %at {dimension = 0} : !op, !transform.param<i64>
    transform.yield
  }
}

// -----

// With handles for results, the payload computes the sizes.
!op = !transform.any_op
func.func @f(%a: tensor<20x6xf32>, %b: tensor<6x8xf32>, %c: tensor<20x8xf32>) -> tensor<20x8xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<20x6xf32>, tensor<6x8xf32>) outs(%c : tensor<20x8xf32>) -> tensor<20x8xf32>
  return %0 : tensor<20x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:3 = transform.structured.multitile_sizes %op {dimension = 0, target_size = 6, divisor = 2} : (!op) -> !op
    transform.yield
  }
}

// -----

// 13 is 2 * 5 + 2 + 1.
!op = !transform.any_op
func.func @f(%a: tensor<13x6xf32>, %b: tensor<6x8xf32>, %c: tensor<13x8xf32>) -> tensor<13x8xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<13x6xf32>, tensor<6x8xf32>) outs(%c : tensor<13x8xf32>) -> tensor<13x8xf32>
  return %0 : tensor<13x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %sizes, %chunks = transform.structured.continuous_tile_sizes %op {dimension = 0, target_size = 5} : (!op) -> !transform.param<i64>
    %r = transform.structured.split %op after %chunks {dimension = 0, multiway} : !op, !transform.param<i64>
    transform.yield
  }
}

// -----

// Only the dynamic loop is tiled.
!op = !transform.any_op
func.func @f(%a: tensor<4x?xf32>, %b: tensor<?x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x?xf32>, tensor<?x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r = transform.structured.scalarize %op : (!op) -> !op
    transform.yield
  }
}
