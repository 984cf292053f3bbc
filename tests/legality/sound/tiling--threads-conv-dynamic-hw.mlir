// Threads split the dynamic rows and columns of a convolution.
// status: ok
!op = !transform.any_op

func.func @f(%x: tensor<1x?x?x8xf32>, %w: tensor<3x3x8x8xf32>, %o: tensor<1x?x?x8xf32>) -> tensor<1x?x?x8xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>} ins(%x, %w : tensor<1x?x?x8xf32>, tensor<3x3x8x8xf32>) outs(%o : tensor<1x?x?x8xf32>) -> tensor<1x?x?x8xf32>
  return %r : tensor<1x?x?x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %root : (!op) -> !op
    %t, %l = transform.structured.tile_using_forall %g num_threads [0, 4] : (!op) -> (!op, !op)
    transform.yield
  }
}
