// A 2048^3 matmul on buffers is tiled, vectorized, and its accumulator hoisted.
// status: ok
!op = !transform.any_op

func.func @f(%a: memref<2048x2048xf32>, %b: memref<2048x2048xf32>, %c: memref<2048x2048xf32>) {
  linalg.matmul ins(%a, %b : memref<2048x2048xf32>, memref<2048x2048xf32>) outs(%c : memref<2048x2048xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %t, %lt:3 = transform.structured.tile_using_for %g tile_sizes [8, 16, 1] : (!op) -> (!op, !op, !op, !op)
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %v = transform.structured.vectorize_children_and_apply_patterns %f : (!op) -> !op
    transform.apply_patterns to %v { transform.apply_patterns.memref.fold_memref_alias_ops
    transform.apply_patterns.canonicalization } : !op
    %h = transform.structured.hoist_redundant_vector_transfers %v : (!op) -> !op
    transform.yield
  }
}
