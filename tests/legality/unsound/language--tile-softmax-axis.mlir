// status: failed
// Tiling linalg.softmax along its own axis normalises each tile separately.
!op = !transform.any_op

func.func @softmax(%x: tensor<3x13xf32>) -> tensor<3x13xf32> {
  %e = tensor.empty() : tensor<3x13xf32>
  %p = linalg.softmax dimension(1) ins(%x : tensor<3x13xf32>) outs(%e : tensor<3x13xf32>) -> tensor<3x13xf32>
  return %p : tensor<3x13xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %s = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    %t, %l = transform.structured.tile_using_for %s tile_sizes [0, 4] : (!op) -> (!op, !op)
    transform.yield
  }
}
