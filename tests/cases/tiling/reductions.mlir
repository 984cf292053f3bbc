// RUN: transformd opt -transform-interpreter -split-input-file

// A partial sum for each lane.
!op = !transform.any_op
func.func @f(%a: tensor<4x10xf32>, %b: tensor<10x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x10xf32>, tensor<10x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:4 = transform.structured.tile_reduction_using_for %op by tile_sizes = [0, 0, 4] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// One for each thread.
!op = !transform.any_op
func.func @f(%a: tensor<4x?xf32>, %b: tensor<?x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x?xf32>, tensor<?x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:4 = transform.structured.tile_reduction_using_forall %op by num_threads = [0, 0, 3] mapping = [#gpu.thread<x>] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// One for each tile.
!op = !transform.any_op
func.func @f(%a: tensor<4x10xf32>, %b: tensor<10x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x10xf32>, tensor<10x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:4 = transform.structured.tile_reduction_using_forall %op reduction_dims = [2] by tile_sizes = [0, 0, 4] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// The outer part is parallel.
!op = !transform.any_op
func.func @f(%a: tensor<4x12xf32>, %b: tensor<12x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x12xf32>, tensor<12x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:4 = transform.structured.split_reduction %op {split_factor = 3, insert_split_dimension = 2} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// The inner part is.
!op = !transform.any_op
func.func @f(%a: tensor<4x12xf32>, %b: tensor<12x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x12xf32>, tensor<12x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:4 = transform.structured.split_reduction %op {split_factor = 3, insert_split_dimension = 2, inner_parallel} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// The inputs keep their shapes.
!op = !transform.any_op
func.func @f(%a: tensor<4x12xf32>, %b: tensor<12x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.matmul {root} ins(%a, %b : tensor<4x12xf32>, tensor<12x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:4 = transform.structured.split_reduction %op {split_factor = 3, insert_split_dimension = 2, use_scaling_algorithm, use_alloc} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}
