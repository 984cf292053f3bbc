// RUN: transformd opt -transform-interpreter -split-input-file

!op = !transform.any_op
func.func @inferred(%a: tensor<5x?xf32>, %b: tensor<?x3xf32>, %c: tensor<5x3xf32>) -> tensor<5x3xf32> {
  %r = linalg.matmul
    ins(%a, %b : tensor<5x?xf32>, tensor<?x3xf32>) outs(%c : tensor<5x3xf32>) -> tensor<5x3xf32>
  return %r : tensor<5x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %p:2 = transform.structured.pad_tiling_interface %op to padding_sizes [2, 0, 4] pad_to_multiple_of : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @window(%a: tensor<?x7x5x2xf32>, %b: tensor<3x3x3x2xf32>, %c: tensor<?x3x3x3xf32>) -> tensor<?x3x3x3xf32> {
  %r = linalg.conv_2d_nhwc_fhwc {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<?x7x5x2xf32>, tensor<3x3x3x2xf32>) outs(%c : tensor<?x3x3x3xf32>) -> tensor<?x3x3x3xf32>
  return %r : tensor<?x3x3x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %p:2 = transform.structured.pad_tiling_interface %op to padding_sizes [0, 4, 4] pad_to_multiple_of {padding_values = [#ub.poison, "0.0", 0.0 : f32]} : (!op) -> (!op, !op)
    transform.yield
  }
}
