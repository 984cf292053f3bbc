// RUN: transformd opt -transform-interpreter -split-input-file

// The fill is fused through what the loops carry.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  %zero = arith.constant 0.0 : f32
  %init = linalg.fill ins(%zero : f32) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  %0 = linalg.matmul {root} ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%init : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:3 = transform.structured.fuse %op tile_sizes [5, 4] interchange [1, 0] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// The same with one parallel loop.
!op = !transform.any_op
func.func @f(%a: tensor<?x6xf32>, %b: tensor<6x8xf32>, %c: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %zero = arith.constant 0.0 : f32
  %init = linalg.fill ins(%zero : f32) outs(%c : tensor<?x8xf32>) -> tensor<?x8xf32>
  %0 = linalg.matmul {root} ins(%a, %b : tensor<?x6xf32>, tensor<6x8xf32>) outs(%init : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %0 : tensor<?x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:2 = transform.structured.fuse %op tile_sizes [4] {use_forall} : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// And into a loop that is already there.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  %zero = arith.constant 0.0 : f32
  %init = linalg.fill ins(%zero : f32) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  %0 = linalg.matmul {root} ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%init : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %r:2 = transform.structured.tile_using_forall %op num_threads [2, 2] : (!op) -> (!op, !op)
    %f:2 = transform.structured.fuse_into_containing_op %fill into %r#1 : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A producer that cannot be tiled is copied.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  %zero = arith.constant 0.0 : f32
  %init = linalg.fill ins(%zero : f32) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  %0 = linalg.matmul {root} ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%init : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %zero = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %r:2 = transform.structured.tile_using_forall %fill num_threads [2] : (!op) -> (!op, !op)
    %f:2 = transform.structured.fuse_into_containing_op %zero into %r#1 : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Tiling's own clean-up leaves no dead arithmetic.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  %zero = arith.constant 0.0 : f32
  %init = linalg.fill ins(%zero : f32) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  %0 = linalg.matmul {root} ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%init : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:2 = transform.structured.fuse %op tile_sizes [4] : (!op) -> (!op, !op)
    %func = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %func { transform.apply_patterns.linalg.tiling_canonicalization } : !op
    transform.yield
  }
}
