// Threads over a ragged packed tile, then canonicalization: no map may hold d0 * d1.
// status: ok
// shapes: 7
!op = !transform.any_op

func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.add ins(%x, %x : tensor<?xf32>, tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    %t, %l = transform.structured.tile_using_for %g tile_sizes [8] : (!op) -> (!op, !op)
    %p = transform.structured.pack %t packed_sizes = [2] : (!op) -> !op
    %u, %k = transform.structured.tile_using_forall %p num_threads [3, 0] : (!op) -> (!op, !op)
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f { transform.apply_patterns.canonicalization } : !op
    transform.yield
  }
}
