// status: failed
// The included sequence is declared but its library was not supplied.
func.func @mm(%a: tensor<12x6xf32>, %b: tensor<6x10xf32>, %c: tensor<12x10xf32>) -> tensor<12x10xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<12x6xf32>, tensor<6x10xf32>) outs(%c : tensor<12x10xf32>) -> tensor<12x10xf32>
  return %r : tensor<12x10xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence private @from_library(!transform.any_op {transform.readonly})
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.include @from_library failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
}
