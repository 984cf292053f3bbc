// A convolution's channels are padded with zeros.
// status: ok
!op = !transform.any_op

func.func @f(%x: tensor<8x58x58x3xf32>, %w: tensor<3x3x3x64xf32>, %o: tensor<8x56x56x64xf32>) -> tensor<8x56x56x64xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>} ins(%x, %w : tensor<8x58x58x3xf32>, tensor<3x3x3x64xf32>) outs(%o : tensor<8x56x56x64xf32>) -> tensor<8x56x56x64xf32>
  return %r : tensor<8x56x56x64xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %root : (!op) -> !op
    %p, %pad, %cp = transform.structured.pad %g pad_to_multiple_of [4] {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [6]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
