// status: invalid
// Two named sequences include each other.
func.func @mm(%a: tensor<12x6xf32>, %b: tensor<6x10xf32>, %c: tensor<12x10xf32>) -> tensor<12x10xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<12x6xf32>, tensor<6x10xf32>) outs(%c : tensor<12x10xf32>) -> tensor<12x10xf32>
  return %r : tensor<12x10xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @ping(%root: !transform.any_op {transform.readonly}) {
    transform.include @pong failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
  transform.named_sequence @pong(%root: !transform.any_op {transform.readonly}) {
    transform.include @ping failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.include @ping failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
}
