// status: failed
// A match is rooted at a handle that holds two functions.
func.func @a(%a: tensor<12x6xf32>, %b: tensor<6x10xf32>, %c: tensor<12x10xf32>) -> tensor<12x10xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<12x6xf32>, tensor<6x10xf32>) outs(%c : tensor<12x10xf32>) -> tensor<12x10xf32>
  return %r : tensor<12x10xf32>
}
func.func @b(%a: tensor<12x6xf32>, %b: tensor<6x10xf32>, %c: tensor<12x10xf32>) -> tensor<12x10xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<12x6xf32>, tensor<6x10xf32>) outs(%c : tensor<12x10xf32>) -> tensor<12x10xf32>
  return %r : tensor<12x10xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %fs = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %op = transform.structured.match ops{["linalg.matmul"]} in %fs : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
