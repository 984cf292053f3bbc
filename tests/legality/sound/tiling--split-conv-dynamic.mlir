// A convolution of dynamic size is split in two.
// status: ok
!op = !transform.any_op

func.func @f(%x: tensor<1x?x?x4xf32>, %w: tensor<3x3x4x4xf32>, %o: tensor<1x?x?x4xf32>) -> tensor<1x?x?x4xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>} ins(%x, %w : tensor<1x?x?x4xf32>, tensor<3x3x4x4xf32>) outs(%o : tensor<1x?x?x4xf32>) -> tensor<1x?x?x4xf32>
  return %r : tensor<1x?x?x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %root : (!op) -> !op
    %s = transform.structured.split %g after 8 {dimension = 1} : !op
    transform.yield
  }
}
