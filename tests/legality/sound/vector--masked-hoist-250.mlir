// A ragged matmul is vectorized under masks, and its accumulator hoisted.
// status: ok
!op = !transform.any_op

func.func @f(%a: tensor<250x250xf32>, %b: tensor<250x250xf32>, %c: tensor<250x250xf32>) -> tensor<250x250xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<250x250xf32>, tensor<250x250xf32>) outs(%c : tensor<250x250xf32>) -> tensor<250x250xf32>
  return %r : tensor<250x250xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %t, %lt:3 = transform.structured.tile_using_for %g tile_sizes [8, 16, 4] : (!op) -> (!op, !op, !op, !op)
    transform.structured.vectorize %t vector_sizes [8, 16, 4] : !op
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f { transform.apply_patterns.vector.lower_masked_transfers
    transform.apply_patterns.canonicalization } : !op
    transform.apply_cse to %f : !op
    %ls = transform.structured.match ops{["scf.for"]} in %f : (!op) -> !op
    transform.apply_licm to %ls : !op
    transform.loop.hoist_loop_invariant_subsets %ls : !op
    transform.yield
  }
}
