// RUN: transformd opt -transform-interpreter -split-input-file

// No channels.
!op = !transform.any_op
func.func @f(%a0: memref<6xf32>, %a1: memref<3xf32>, %a2: memref<4xf32>) {
  linalg.conv_1d ins(%a0, %a1 : memref<6xf32>, memref<3xf32>)
      outs(%a2 : memref<4xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.conv_1d"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}

// -----

// A stride takes one output at a time.
!op = !transform.any_op
func.func @f(%a0: tensor<1x3x4xi8>, %a1: tensor<5x3x2xi8>, %a2: tensor<1x5x2xi32>) -> tensor<1x5x2xi32> {
  %r = linalg.conv_1d_ncw_fcw {strides = dense<2> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>} ins(%a0, %a1 : tensor<1x3x4xi8>, tensor<5x3x2xi8>)
      outs(%a2 : tensor<1x5x2xi32>) -> tensor<1x5x2xi32>
  return %r : tensor<1x5x2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.conv_1d_ncw_fcw"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}

// -----

// Dynamic channels are masked.
!op = !transform.any_op
func.func @f(%a0: tensor<1x4x?xf32>, %a1: tensor<2x?xf32>, %a2: tensor<1x3x?xf32>) -> tensor<1x3x?xf32> {
  %r = linalg.depthwise_conv_1d_nwc_wc ins(%a0, %a1 : tensor<1x4x?xf32>, tensor<2x?xf32>)
      outs(%a2 : tensor<1x3x?xf32>) -> tensor<1x3x?xf32>
  return %r : tensor<1x3x?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.depthwise_conv_1d_nwc_wc"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [1, 3, [4], 2] : !op
    transform.yield
  }
}

// -----

// Width and channels as one axis.
!op = !transform.any_op
func.func @f(%a0: tensor<1x4x2xi8>, %a1: tensor<2x2xi8>, %a2: tensor<1x3x2xi32>) -> tensor<1x3x2xi32> {
  %r = linalg.depthwise_conv_1d_nwc_wc ins(%a0, %a1 : tensor<1x4x2xi8>, tensor<2x2xi8>)
      outs(%a2 : tensor<1x3x2xi32>) -> tensor<1x3x2xi32>
  return %r : tensor<1x3x2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %g = transform.structured.vectorize_children_and_apply_patterns %f {flatten_1d_depthwise_conv} : (!op) -> !op
    transform.yield
  }
}

// -----

// A pooling.
!op = !transform.any_op
func.func @f(%a0: tensor<1x4x3xi8>, %a1: tensor<2xi8>, %a2: tensor<1x2x3xi32>) -> tensor<1x2x3xi32> {
  %r = linalg.pooling_nwc_max_unsigned {strides = dense<2> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>} ins(%a0, %a1 : tensor<1x4x3xi8>, tensor<2xi8>)
      outs(%a2 : tensor<1x2x3xi32>) -> tensor<1x2x3xi32>
  return %r : tensor<1x2x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.pooling_nwc_max_unsigned"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}
