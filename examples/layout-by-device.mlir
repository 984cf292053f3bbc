// The devices choose the data layout. With tensor cores (compute capability 7.0 and up), both f16
// convolutions become NHWC. On an older GPU only the 1x1 one does, and with no GPU neither.
// Change cc_major to 6, or send `devices` in the request.
!op = !transform.any_op

module attributes {transform.with_named_sequence, tf.devices = {
    "/device:CPU:0",
    "/device:GPU:0" = #tf_type.gpu_device_metadata<cc_major = 7, cc_minor = 0>}} {
  func.func @block(%image: tensor<1x8x28x28xf16>, %wide: tensor<3x3x8x16xf16>,
                   %narrow: tensor<1x1x16x4xf16>) -> tensor<1x4x14x14xf16> {
    %0 = "tf.Conv2D"(%image, %wide) {data_format = "NCHW", padding = "SAME", strides = [1, 1, 2, 2]}
      : (tensor<1x8x28x28xf16>, tensor<3x3x8x16xf16>) -> tensor<1x16x14x14xf16>
    %1 = "tf.Relu"(%0) : (tensor<1x16x14x14xf16>) -> tensor<1x16x14x14xf16>
    %2 = "tf.Conv2D"(%1, %narrow) {data_format = "NCHW", padding = "VALID", strides = [1, 1, 1, 1]}
      : (tensor<1x16x14x14xf16>, tensor<1x1x16x4xf16>) -> tensor<1x4x14x14xf16>
    return %2 : tensor<1x4x14x14xf16>
  }

  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %function = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %laid_out = transform.apply_registered_pass "tf-layout-assignment" to %function : (!op) -> !op
    transform.yield
  }
}
