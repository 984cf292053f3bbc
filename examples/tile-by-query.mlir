// Tiles the rows of every matmul by the size that the payload's target description gives.
!op = !transform.any_op
!size = !transform.param<i64>

transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
  %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %size = transform.dlti.query ["tile"] at %matmul : (!op) -> !size
  %tiled, %loop = transform.structured.tile_using_for %matmul tile_sizes [%size] : (!op, !size) -> (!op, !op)
  transform.yield
}
