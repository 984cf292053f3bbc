// status: mismatch
// structured.pack pads the reduction with zeros, and each exp(0) adds 1 to the sum.
!op = !transform.any_op

func.func @f(%x: tensor<5x13xf32>, %acc: tensor<5xf32>) -> tensor<5xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<5x13xf32>) outs(%acc : tensor<5xf32>) {
  ^bb0(%v: f32, %a: f32):
    %e = math.exp %v : f32
    %s = arith.addf %e, %a : f32
    linalg.yield %s : f32
  } -> tensor<5xf32>
  return %r : tensor<5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %p = transform.structured.pack %g packed_sizes = [0, 8] : (!op) -> !op
    transform.yield
  }
}
