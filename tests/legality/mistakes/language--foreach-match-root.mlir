// status: ok
// foreach_match is asked to consider the function it was given, not its contents.
func.func @mm(%a: tensor<12x6xf32>, %b: tensor<6x10xf32>, %c: tensor<12x10xf32>) -> tensor<12x10xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<12x6xf32>, tensor<6x10xf32>) outs(%c : tensor<12x10xf32>) -> tensor<12x10xf32>
  return %r : tensor<12x10xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @is_func(%c: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %c ["func.func"] : !transform.any_op
    transform.yield %c : !transform.any_op
  }
  transform.named_sequence @mark(%root: !transform.any_op {transform.readonly}) {
    transform.annotate %root "seen" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %r = transform.foreach_match restrict_root in %op @is_func -> @mark : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
