// status: mismatch
// Interchanging two reduction loops of an order-dependent update (running average).
!op = !transform.any_op

func.func @ema(%x: tensor<3x5xf32>, %acc: tensor<1xf32>) -> tensor<1xf32> {
  %half = arith.constant 0.5 : f32
  %r = linalg.generic {indexing_maps = [affine_map<(b, i, j) -> (i, j)>, affine_map<(b, i, j) -> (b)>], iterator_types = ["parallel", "reduction", "reduction"]}
      ins(%x : tensor<3x5xf32>) outs(%acc : tensor<1xf32>) {
  ^bb0(%v: f32, %a: f32):
    %d = arith.mulf %a, %half : f32
    %s = arith.addf %d, %v : f32
    linalg.yield %s : f32
  } -> tensor<1xf32>
  return %r : tensor<1xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %t = transform.structured.interchange %g iterator_interchange = [0, 2, 1] : (!op) -> !op
    transform.yield
  }
}
