// A minimum of distances is padded with 1000.0, and the distances are 5000.
// status: mismatch
// input 0: 5000.0 5001.0
// input 1: inf
!op = !transform.any_op

func.func @f(%x: tensor<5x13xf32>, %acc: tensor<5xf32>) -> tensor<5xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<5x13xf32>) outs(%acc : tensor<5xf32>) {
  ^bb0(%v: f32, %a: f32):
    %s = arith.minimumf %v, %a : f32
    linalg.yield %s : f32
  } -> tensor<5xf32>
  return %r : tensor<5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %p, %pad, %cp = transform.structured.pad %g pad_to_multiple_of [8] {padding_values = [1000.0 : f32, 1000.0 : f32], padding_dimensions = [1]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
