// status: ok
// Zero is used in pad_to_multiple_of to mean leave this dimension alone.
func.func @mm(%a: tensor<12x6xf32>, %b: tensor<6x10xf32>, %c: tensor<12x10xf32>) -> tensor<12x10xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<12x6xf32>, tensor<6x10xf32>) outs(%c : tensor<12x10xf32>) -> tensor<12x10xf32>
  return %r : tensor<12x10xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %p:3 = transform.structured.pad %op pad_to_multiple_of [8, 0] {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [0, 1]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
