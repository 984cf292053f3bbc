// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

// The last tile is partial; the loop counts tiles.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:2 = transform.structured.tile_using_forall %op tile_sizes [4, 8] (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// The last of four threads has no column left.
!op = !transform.any_op
func.func @f(%a: tensor<?x6xf32>, %b: tensor<6x5xf32>, %c: tensor<?x5xf32>) -> tensor<?x5xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<?x6xf32>, tensor<6x5xf32>) outs(%c : tensor<?x5xf32>) -> tensor<?x5xf32>
  return %0 : tensor<?x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:2 = transform.structured.tile_using_forall %op num_threads [3, 4] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// One param holds every size.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %m = transform.param.constant 5 : i64 -> !transform.param<i64>
    %n = transform.param.constant 2 : i64 -> !transform.param<i64>
    %sizes = transform.merge_handles %m, %n : !transform.param<i64>
    %r:2 = transform.structured.tile_using_forall %op tile_sizes *(%sizes) : (!op, !transform.param<i64>) -> (!op, !op)
    transform.yield
  }
}

// -----

// A reduction gets a warning.
!op = !transform.any_op
func.func @f(%a: tensor<4x6xf32>, %b: tensor<6x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  // expected-warning @below {{tiling is not thread safe at axis #2}}
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x6xf32>, tensor<6x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:2 = transform.structured.tile_using_forall %op tile_sizes [2, 0, 6] : (!op) -> (!op, !op)
    transform.yield
  }
}
