// RUN: transformd opt -transform-interpreter -split-input-file

!op = !transform.any_op
func.func @height(%a: tensor<2x1x9x3xf32>, %b: tensor<1x3x3x4xf32>, %c: tensor<2x1x3x4xf32>) -> tensor<2x1x3x4xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<[3, 2]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
    ins(%a, %b : tensor<2x1x9x3xf32>, tensor<1x3x3x4xf32>) outs(%c : tensor<2x1x3x4xf32>) -> tensor<2x1x3x4xf32>
  return %r : tensor<2x1x3x4xf32>
}
func.func @width(%a: tensor<?x3x?x1xf32>, %b: tensor<4x3x2x1xf32>, %c: tensor<?x4x?x1xf32>) -> tensor<?x4x?x1xf32> {
  %r = linalg.conv_2d_nchw_fchw {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<?x3x?x1xf32>, tensor<4x3x2x1xf32>) outs(%c : tensor<?x4x?x1xf32>) -> tensor<?x4x?x1xf32>
  return %r : tensor<?x4x?x1xf32>
}
func.func @depthwise(%a: tensor<1x1x7x3xf32>, %b: tensor<1x3x3xf32>, %c: tensor<1x1x3x3xf32>) -> tensor<1x1x3x3xf32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<1x1x7x3xf32>, tensor<1x3x3xf32>) outs(%c : tensor<1x1x3x3xf32>) -> tensor<1x1x3x3xf32>
  return %r : tensor<1x1x3x3xf32>
}
func.func @plain(%a: tensor<1x?xf32>, %b: tensor<1x?xf32>, %c: tensor<1x?xf32>) -> tensor<1x?xf32> {
  %r = linalg.conv_2d
    ins(%a, %b : tensor<1x?xf32>, tensor<1x?xf32>) outs(%c : tensor<1x?xf32>) -> tensor<1x?xf32>
  return %r : tensor<1x?xf32>
}
func.func @pool(%a: tensor<1x1x6x2xi8>, %b: tensor<1x2xi8>, %c: tensor<1x1x5x2xi8>) -> tensor<1x1x5x2xi8> {
  %r = linalg.pooling_nhwc_max_unsigned {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<1x1x6x2xi8>, tensor<1x2xi8>) outs(%c : tensor<1x1x5x2xi8>) -> tensor<1x1x5x2xi8>
  return %r : tensor<1x1x5x2xi8>
}
func.func @pool_nchw(%a: tensor<1x2x6x1xf32>, %b: tensor<2x1xf32>, %c: tensor<1x2x5x1xf32>) -> tensor<1x2x5x1xf32> {
  %r = linalg.pooling_nchw_sum {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<1x2x6x1xf32>, tensor<2x1xf32>) outs(%c : tensor<1x2x5x1xf32>) -> tensor<1x2x5x1xf32>
  return %r : tensor<1x2x5x1xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %r = transform.structured.decompose %op : (!op) -> !op
    transform.yield
  }
}
