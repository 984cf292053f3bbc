// A maximum is padded with -inf.
// status: ok
!op = !transform.any_op

func.func @f(%x: tensor<512x1001xf32>, %acc: tensor<512xf32>) -> tensor<512xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<512x1001xf32>) outs(%acc : tensor<512xf32>) {
  ^bb0(%v: f32, %a: f32):
    %s = arith.maxnumf %v, %a : f32
    linalg.yield %s : f32
  } -> tensor<512xf32>
  return %r : tensor<512xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %p, %pad, %cp = transform.structured.pad %g pad_to_multiple_of [8] {padding_values = [0xFF800000 : f32, 0xFF800000 : f32], padding_dimensions = [1]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
