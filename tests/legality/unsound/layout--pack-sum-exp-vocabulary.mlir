// A sum of exp over 50,277 log-probabilities is packed by 8: three extra exp(0) make 1 into 4.
// status: mismatch
// input 0: -10.8253
// input 1: 0.0
!op = !transform.any_op

func.func @f(%x: tensor<1x50277xf32>, %acc: tensor<1xf32>) -> tensor<1xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<1x50277xf32>) outs(%acc : tensor<1xf32>) {
  ^bb0(%v: f32, %a: f32):
    %e = math.exp %v : f32
    %s = arith.addf %e, %a : f32
    linalg.yield %s : f32
  } -> tensor<1xf32>
  return %r : tensor<1xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %p = transform.structured.pack %g packed_sizes = [0, 8] : (!op) -> !op
    transform.yield
  }
}
