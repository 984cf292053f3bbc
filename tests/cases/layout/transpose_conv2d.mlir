// RUN: transformd opt -transform-interpreter -split-input-file

!op = !transform.any_op
func.func @strided(%a: tensor<1x6x7x2xf32>, %b: tensor<3x2x3x2xf32>, %c: tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32> {
  %r = linalg.conv_2d_nhwc_fhwc {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
    ins(%a, %b : tensor<1x6x7x2xf32>, tensor<3x2x3x2xf32>) outs(%c : tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
  return %r : tensor<1x3x3x3xf32>
}
func.func @quantized(%a: tensor<1x4x4x2xi8>, %b: tensor<3x2x2x2xi8>, %c: i32, %d: i32, %e: tensor<1x3x3x3xi32>) -> tensor<1x3x3x3xi32> {
  %r = linalg.conv_2d_nhwc_fhwc_q {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b, %c, %d : tensor<1x4x4x2xi8>, tensor<3x2x2x2xi8>, i32, i32) outs(%e : tensor<1x3x3x3xi32>) -> tensor<1x3x3x3xi32>
  return %r : tensor<1x3x3x3xi32>
}
func.func @buffers(%a: memref<1x4x4x2xf32>, %b: memref<3x2x2x2xf32>, %c: memref<1x3x3x3xf32>) {
  linalg.conv_2d_nhwc_fhwc {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : memref<1x4x4x2xf32>, memref<3x2x2x2xf32>) outs(%c : memref<1x3x3x3xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %r = transform.structured.transpose_conv2d %op : (!op) -> !op
    transform.yield
  }
}
