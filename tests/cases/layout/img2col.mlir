// RUN: transformd opt -transform-interpreter -split-input-file

!op = !transform.any_op
func.func @fhwc(%a: tensor<2x7x9x2xf32>, %b: tensor<5x3x2x2xf32>, %c: tensor<2x3x3x5xf32>) -> tensor<2x3x3x5xf32> {
  %r = linalg.conv_2d_nhwc_fhwc {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<2x7x9x2xf32>, tensor<5x3x2x2xf32>) outs(%c : tensor<2x3x3x5xf32>) -> tensor<2x3x3x5xf32>
  return %r : tensor<2x3x3x5xf32>
}
func.func @widening(%a: tensor<1x4x4x1xi8>, %b: tensor<2x1x1x3xi8>, %c: tensor<1x3x4x3xi32>) -> tensor<1x3x4x3xi32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<1x4x4x1xi8>, tensor<2x1x1x3xi8>) outs(%c : tensor<1x3x4x3xi32>) -> tensor<1x3x4x3xi32>
  return %r : tensor<1x3x4x3xi32>
}
func.func @nchw(%a: tensor<1x2x5x5xcomplex<f32>>, %b: tensor<3x2x3x3xcomplex<f32>>, %c: tensor<1x3x2x2xcomplex<f32>>) -> tensor<1x3x2x2xcomplex<f32>> {
  %r = linalg.conv_2d_nchw_fchw {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<1x2x5x5xcomplex<f32>>, tensor<3x2x3x3xcomplex<f32>>) outs(%c : tensor<1x3x2x2xcomplex<f32>>) -> tensor<1x3x2x2xcomplex<f32>>
  return %r : tensor<1x3x2x2xcomplex<f32>>
}
func.func @depthwise(%a: tensor<1x5x7x3xf32>, %b: tensor<3x2x3xf32>, %c: tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<1x5x7x3xf32>, tensor<3x2x3xf32>) outs(%c : tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32>
  return %r : tensor<1x2x3x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %cols, %r = transform.structured.convert_conv2d_to_img2col %op : (!op) -> (!op, !op)
    transform.yield
  }
}
