// RUN: transformd opt -mlir-print-op-generic
// Every op with fixed maps: the generic form shows its maps and its body.
func.func @batch_matvec(%a: tensor<?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?xf32>) {
  %0 = linalg.batch_matvec ins(%a, %b : tensor<?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return
}
func.func @batch_mmt4d(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) {
  %0 = linalg.batch_mmt4d ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return
}
func.func @batch_vecmat(%a: tensor<?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?xf32>) {
  %0 = linalg.batch_vecmat ins(%a, %b : tensor<?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return
}
func.func @conv_1d(%a: tensor<?xf16>, %b: tensor<?xf16>, %c: tensor<?xf32>) {
  %0 = linalg.conv_1d ins(%a, %b : tensor<?xf16>, tensor<?xf16>) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return
}
func.func @conv_1d_ncw_fcw(%a: tensor<?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?xf32>) {
  %0 = linalg.conv_1d_ncw_fcw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return
}
func.func @conv_1d_nwc_wcf(%a: tensor<?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?xf32>) {
  %0 = linalg.conv_1d_nwc_wcf {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return
}
func.func @conv_2d(%a: tensor<?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?xf32>) {
  %0 = linalg.conv_2d ins(%a, %b : tensor<?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return
}
func.func @conv_2d_nchw_fchw(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?x?x?xf16>, %c: tensor<?x?x?x?xf32>) {
  %0 = linalg.conv_2d_nchw_fchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?x?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return
}
func.func @conv_2d_nchw_fchw_q(%a: tensor<?x?x?x?xi8>, %b: tensor<?x?x?x?xi8>, %az: i32, %bz: i32, %c: tensor<?x?x?x?xi32>) {
  %0 = linalg.conv_2d_nchw_fchw_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b, %az, %bz : tensor<?x?x?x?xi8>, tensor<?x?x?x?xi8>, i32, i32) outs(%c : tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32>
  return
}
func.func @conv_2d_ngchw_fgchw(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) {
  %0 = linalg.conv_2d_ngchw_fgchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return
}
func.func @conv_2d_ngchw_gfchw(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) {
  %0 = linalg.conv_2d_ngchw_gfchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return
}
func.func @conv_2d_ngchw_gfchw_q(%a: tensor<?x?x?x?x?xi8>, %b: tensor<?x?x?x?x?xi8>, %az: i32, %bz: i32, %c: tensor<?x?x?x?x?xi32>) {
  %0 = linalg.conv_2d_ngchw_gfchw_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b, %az, %bz : tensor<?x?x?x?x?xi8>, tensor<?x?x?x?x?xi8>, i32, i32) outs(%c : tensor<?x?x?x?x?xi32>) -> tensor<?x?x?x?x?xi32>
  return
}
func.func @conv_2d_nhwc_fhwc(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?x?x?xf16>, %c: tensor<?x?x?x?xf32>) {
  %0 = linalg.conv_2d_nhwc_fhwc {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?x?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return
}
func.func @conv_2d_nhwc_fhwc_q(%a: tensor<?x?x?x?xi8>, %b: tensor<?x?x?x?xi8>, %az: i32, %bz: i32, %c: tensor<?x?x?x?xi32>) {
  %0 = linalg.conv_2d_nhwc_fhwc_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b, %az, %bz : tensor<?x?x?x?xi8>, tensor<?x?x?x?xi8>, i32, i32) outs(%c : tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32>
  return
}
func.func @conv_2d_nhwc_hwcf(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?x?x?xf16>, %c: tensor<?x?x?x?xf32>) {
  %0 = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?x?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return
}
func.func @conv_2d_nhwc_hwcf_q(%a: tensor<?x?x?x?xi8>, %b: tensor<?x?x?x?xi8>, %az: i32, %bz: i32, %c: tensor<?x?x?x?xi32>) {
  %0 = linalg.conv_2d_nhwc_hwcf_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b, %az, %bz : tensor<?x?x?x?xi8>, tensor<?x?x?x?xi8>, i32, i32) outs(%c : tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32>
  return
}
func.func @conv_2d_nhwgc_gfhwc(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) {
  %0 = linalg.conv_2d_nhwgc_gfhwc {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return
}
func.func @conv_2d_nhwgc_gfhwc_q(%a: tensor<?x?x?x?x?xi8>, %b: tensor<?x?x?x?x?xi8>, %az: i32, %bz: i32, %c: tensor<?x?x?x?x?xi32>) {
  %0 = linalg.conv_2d_nhwgc_gfhwc_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b, %az, %bz : tensor<?x?x?x?x?xi8>, tensor<?x?x?x?x?xi8>, i32, i32) outs(%c : tensor<?x?x?x?x?xi32>) -> tensor<?x?x?x?x?xi32>
  return
}
func.func @conv_3d(%a: tensor<?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?xf32>) {
  %0 = linalg.conv_3d ins(%a, %b : tensor<?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return
}
func.func @conv_3d_ncdhw_fcdhw(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) {
  %0 = linalg.conv_3d_ncdhw_fcdhw {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return
}
func.func @conv_3d_ndhwc_dhwcf(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) {
  %0 = linalg.conv_3d_ndhwc_dhwcf {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return
}
func.func @conv_3d_ndhwc_dhwcf_q(%a: tensor<?x?x?x?x?xi8>, %b: tensor<?x?x?x?x?xi8>, %az: i32, %bz: i32, %c: tensor<?x?x?x?x?xi32>) {
  %0 = linalg.conv_3d_ndhwc_dhwcf_q {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b, %az, %bz : tensor<?x?x?x?x?xi8>, tensor<?x?x?x?x?xi8>, i32, i32) outs(%c : tensor<?x?x?x?x?xi32>) -> tensor<?x?x?x?x?xi32>
  return
}
func.func @depthwise_conv_1d_ncw_cw(%a: tensor<?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?x?xf32>) {
  %0 = linalg.depthwise_conv_1d_ncw_cw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return
}
func.func @depthwise_conv_1d_nwc_wc(%a: tensor<?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?x?xf32>) {
  %0 = linalg.depthwise_conv_1d_nwc_wc {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return
}
func.func @depthwise_conv_1d_nwc_wcm(%a: tensor<?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?x?xf32>) {
  %0 = linalg.depthwise_conv_1d_nwc_wcm {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return
}
func.func @depthwise_conv_2d_nchw_chw(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?x?xf32>) {
  %0 = linalg.depthwise_conv_2d_nchw_chw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return
}
func.func @depthwise_conv_2d_nhwc_hwc(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?x?xf32>) {
  %0 = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return
}
func.func @depthwise_conv_2d_nhwc_hwc_q(%a: tensor<?x?x?x?xi8>, %b: tensor<?x?x?xi8>, %az: i32, %bz: i32, %c: tensor<?x?x?x?xi32>) {
  %0 = linalg.depthwise_conv_2d_nhwc_hwc_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b, %az, %bz : tensor<?x?x?x?xi8>, tensor<?x?x?xi8>, i32, i32) outs(%c : tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32>
  return
}
func.func @depthwise_conv_2d_nhwc_hwcm(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) {
  %0 = linalg.depthwise_conv_2d_nhwc_hwcm {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return
}
func.func @depthwise_conv_2d_nhwc_hwcm_q(%a: tensor<?x?x?x?xi8>, %b: tensor<?x?x?x?xi8>, %az: i32, %bz: i32, %c: tensor<?x?x?x?x?xi32>) {
  %0 = linalg.depthwise_conv_2d_nhwc_hwcm_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b, %az, %bz : tensor<?x?x?x?xi8>, tensor<?x?x?x?xi8>, i32, i32) outs(%c : tensor<?x?x?x?x?xi32>) -> tensor<?x?x?x?x?xi32>
  return
}
func.func @depthwise_conv_3d_ncdhw_cdhw(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) {
  %0 = linalg.depthwise_conv_3d_ncdhw_cdhw {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return
}
func.func @depthwise_conv_3d_ndhwc_dhwc(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) {
  %0 = linalg.depthwise_conv_3d_ndhwc_dhwc {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return
}
func.func @depthwise_conv_3d_ndhwc_dhwcm(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?x?x?xf16>, %c: tensor<?x?x?x?x?x?xf32>) {
  %0 = linalg.depthwise_conv_3d_ndhwc_dhwcm {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?x?x?xf16>) outs(%c : tensor<?x?x?x?x?x?xf32>) -> tensor<?x?x?x?x?x?xf32>
  return
}
func.func @dot(%a: tensor<?xf16>, %b: tensor<?xf16>, %c: tensor<f32>) {
  %0 = linalg.dot ins(%a, %b : tensor<?xf16>, tensor<?xf16>) outs(%c : tensor<f32>) -> tensor<f32>
  return
}
func.func @matvec(%a: tensor<?x?xf16>, %b: tensor<?xf16>, %c: tensor<?xf32>) {
  %0 = linalg.matvec ins(%a, %b : tensor<?x?xf16>, tensor<?xf16>) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return
}
func.func @mmt4d(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?x?x?xf16>, %c: tensor<?x?x?x?xf32>) {
  %0 = linalg.mmt4d ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?x?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return
}
func.func @pooling_nchw_max(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?x?x?xf32>) {
  %0 = linalg.pooling_nchw_max {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return
}
func.func @pooling_nchw_sum(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?x?x?xf32>) {
  %0 = linalg.pooling_nchw_sum {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return
}
func.func @pooling_ncw_max(%a: tensor<?x?x?xf16>, %b: tensor<?xf16>, %c: tensor<?x?x?xf32>) {
  %0 = linalg.pooling_ncw_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return
}
func.func @pooling_ncw_sum(%a: tensor<?x?x?xf16>, %b: tensor<?xf16>, %c: tensor<?x?x?xf32>) {
  %0 = linalg.pooling_ncw_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return
}
func.func @pooling_ndhwc_max(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) {
  %0 = linalg.pooling_ndhwc_max {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return
}
func.func @pooling_ndhwc_min(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) {
  %0 = linalg.pooling_ndhwc_min {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return
}
func.func @pooling_ndhwc_sum(%a: tensor<?x?x?x?x?xf16>, %b: tensor<?x?x?xf16>, %c: tensor<?x?x?x?x?xf32>) {
  %0 = linalg.pooling_ndhwc_sum {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%a, %b : tensor<?x?x?x?x?xf16>, tensor<?x?x?xf16>) outs(%c : tensor<?x?x?x?x?xf32>) -> tensor<?x?x?x?x?xf32>
  return
}
func.func @pooling_nhwc_max(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?x?x?xf32>) {
  %0 = linalg.pooling_nhwc_max {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return
}
func.func @pooling_nhwc_max_unsigned(%a: tensor<?x?x?x?xi8>, %b: tensor<?x?xi8>, %c: tensor<?x?x?x?xi32>) {
  %0 = linalg.pooling_nhwc_max_unsigned {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xi8>, tensor<?x?xi8>) outs(%c : tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32>
  return
}
func.func @pooling_nhwc_min(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?x?x?xf32>) {
  %0 = linalg.pooling_nhwc_min {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return
}
func.func @pooling_nhwc_min_unsigned(%a: tensor<?x?x?x?xi8>, %b: tensor<?x?xi8>, %c: tensor<?x?x?x?xi32>) {
  %0 = linalg.pooling_nhwc_min_unsigned {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xi8>, tensor<?x?xi8>) outs(%c : tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32>
  return
}
func.func @pooling_nhwc_sum(%a: tensor<?x?x?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?x?x?xf32>) {
  %0 = linalg.pooling_nhwc_sum {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%a, %b : tensor<?x?x?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return
}
func.func @pooling_nwc_max(%a: tensor<?x?x?xf16>, %b: tensor<?xf16>, %c: tensor<?x?x?xf32>) {
  %0 = linalg.pooling_nwc_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return
}
func.func @pooling_nwc_max_unsigned(%a: tensor<?x?x?xi8>, %b: tensor<?xi8>, %c: tensor<?x?x?xi32>) {
  %0 = linalg.pooling_nwc_max_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xi8>, tensor<?xi8>) outs(%c : tensor<?x?x?xi32>) -> tensor<?x?x?xi32>
  return
}
func.func @pooling_nwc_min(%a: tensor<?x?x?xf16>, %b: tensor<?xf16>, %c: tensor<?x?x?xf32>) {
  %0 = linalg.pooling_nwc_min {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return
}
func.func @pooling_nwc_min_unsigned(%a: tensor<?x?x?xi8>, %b: tensor<?xi8>, %c: tensor<?x?x?xi32>) {
  %0 = linalg.pooling_nwc_min_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xi8>, tensor<?xi8>) outs(%c : tensor<?x?x?xi32>) -> tensor<?x?x?xi32>
  return
}
func.func @pooling_nwc_sum(%a: tensor<?x?x?xf16>, %b: tensor<?xf16>, %c: tensor<?x?x?xf32>) {
  %0 = linalg.pooling_nwc_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%a, %b : tensor<?x?x?xf16>, tensor<?xf16>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return
}
func.func @quantized_batch_matmul(%a: tensor<?x?x?xi8>, %b: tensor<?x?x?xi8>, %az: i32, %bz: i32, %c: tensor<?x?x?xi32>) {
  %0 = linalg.quantized_batch_matmul ins(%a, %b, %az, %bz : tensor<?x?x?xi8>, tensor<?x?x?xi8>, i32, i32) outs(%c : tensor<?x?x?xi32>) -> tensor<?x?x?xi32>
  return
}
func.func @quantized_matmul(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>, %az: i32, %bz: i32, %c: tensor<?x?xi32>) {
  %0 = linalg.quantized_matmul ins(%a, %b, %az, %bz : tensor<?x?xi8>, tensor<?x?xi8>, i32, i32) outs(%c : tensor<?x?xi32>) -> tensor<?x?xi32>
  return
}
func.func @vecmat(%a: tensor<?xf16>, %b: tensor<?x?xf16>, %c: tensor<?xf32>) {
  %0 = linalg.vecmat ins(%a, %b : tensor<?xf16>, tensor<?x?xf16>) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  return
}
