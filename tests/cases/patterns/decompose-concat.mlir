// RUN: transformd opt --transform-interpreter
func.func @open(%a: tensor<2x?xf32>, %b: tensor<?x3xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = tensor.concat dim(1) %a, %b, %c : (tensor<2x?xf32>, tensor<?x3xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @known(%a: tensor<2x5xf32>, %b: tensor<3x5xf32>) -> tensor<5x5xf32> {
  %r = tensor.concat dim(0) %a, %b : (tensor<2x5xf32>, tensor<3x5xf32>) -> tensor<5x5xf32>
  return %r : tensor<5x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.decompose_concat
    } : !transform.any_op
    transform.yield
  }
}
