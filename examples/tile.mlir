// Tiles the rows of every matmul by 32.
!op = !transform.any_op

transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
  %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tiled, %loop = transform.structured.tile_using_for %matmul tile_sizes [32] : (!op) -> (!op, !op)
  transform.yield
}
