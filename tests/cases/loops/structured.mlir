// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

// Interchange remaps linalg.index.
!op = !transform.any_op
func.func @f(%t: tensor<2x3x4xindex>) -> tensor<2x3x4xindex> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>],
      iterator_types = ["parallel", "parallel", "parallel"]} outs(%t : tensor<2x3x4xindex>) {
  ^bb0(%out: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  } -> tensor<2x3x4xindex>
  return %r : tensor<2x3x4xindex>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match interface {LinalgOp} in %root : (!op) -> !op
    %new = transform.structured.interchange %t iterator_interchange = [1, 2, 0] : (!op) -> !op
    transform.yield
  }
}

// -----

// Generalizing keeps unsigned casts.
!op = !transform.any_op
func.func @f(%a: tensor<2x3xi8>, %b: tensor<3x4xi8>, %c: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %r = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : tensor<2x3xi8>, tensor<3x4xi8>)
      outs(%c : tensor<2x4xi32>) -> tensor<2x4xi32>
  return %r : tensor<2x4xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match interface {LinalgOp} in %root : (!op) -> !op
    %new = transform.structured.generalize %t : (!op) -> !op
    transform.yield
  }
}

// -----

// A strided convolution, there and back.
!op = !transform.any_op
func.func @f(%a: tensor<1x9x2xf32>, %b: tensor<3x2x4xf32>, %c: tensor<1x4x4xf32>) -> tensor<1x4x4xf32> {
  %r = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>} ins(%a, %b : tensor<1x9x2xf32>, tensor<3x2x4xf32>)
      outs(%c : tensor<1x4x4xf32>) -> tensor<1x4x4xf32>
  return %r : tensor<1x4x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match interface {LinalgOp} in %root : (!op) -> !op
    %new = transform.structured.generalize %t : (!op) -> !op
    %named = transform.structured.specialize %new : (!op) -> !op
    transform.yield
  }
}

// -----

// Loops.
!op = !transform.any_op
func.func @f(%a: memref<?x3xf32>, %b: memref<3xf32>, %c: memref<?xf32>) {
  linalg.matvec ins(%a, %b : memref<?x3xf32>, memref<3xf32>)
      outs(%c : memref<?xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match interface {LinalgOp} in %root : (!op) -> !op
    %new = transform.structured.convert_to_loops %t : (!op) -> !op
    transform.yield
  }
}

// -----

// Softmax.
!op = !transform.any_op
func.func @f(%a: tensor<?x5xf32>, %b: tensor<?x5xf32>) -> tensor<?x5xf32> {
  %r = linalg.softmax dimension(1) ins(%a : tensor<?x5xf32>)
      outs(%b : tensor<?x5xf32>) -> tensor<?x5xf32>
  return %r : tensor<?x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    %new = transform.structured.decompose_interface %t : (!op) -> !op
    transform.yield
  }
}
