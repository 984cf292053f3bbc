// A row maximum at a real size is padded with 0.0: an all-negative row gives 0.0.
// status: mismatch
!op = !transform.any_op

func.func @f(%x: tensor<4096x4099xf32>, %acc: tensor<4096xf32>) -> tensor<4096xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4096x4099xf32>) outs(%acc : tensor<4096xf32>) {
  ^bb0(%v: f32, %a: f32):
    %m = arith.maximumf %v, %a : f32
    linalg.yield %m : f32
  } -> tensor<4096xf32>
  return %r : tensor<4096xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %p, %pad, %cp = transform.structured.pad %g pad_to_multiple_of [8] {padding_values = [0.0 : f32, 0.0 : f32], padding_dimensions = [1]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
