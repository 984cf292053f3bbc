// status: failed
// A scalar (rank-0) op is given one tile size.
func.func @scalar(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %r = linalg.exp ins(%x : tensor<f32>) outs(%y : tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %t:2 = transform.structured.tile_using_for %op tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
