// RUN: transformd opt -transform-interpreter -split-input-file
// REFERENCE: differs, mlir-opt crashes on these, or gives IR that is invalid or wrong

!op = !transform.any_op
func.func @complex(%a: tensor<3xcomplex<f32>>, %b: tensor<3xcomplex<f32>>, %c: tensor<3xcomplex<f32>>) -> tensor<3xcomplex<f32>> {
  %r = linalg.add
    ins(%a, %b : tensor<3xcomplex<f32>>, tensor<3xcomplex<f32>>) outs(%c : tensor<3xcomplex<f32>>) -> tensor<3xcomplex<f32>>
  return %r : tensor<3xcomplex<f32>>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %p:3 = transform.structured.pad %op pad_to_multiple_of [2] {padding_dimensions = [0]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @insert(%a: tensor<3xf32>, %b: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %r = tensor.insert_slice %a into %b[1, 2] [1, 3] [1, 2] : tensor<3xf32> into tensor<4x8xf32>
  return %r : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["tensor.insert_slice"]} in %root : (!op) -> !op
    %c = transform.structured.insert_slice_to_copy %op : (!op) -> !op
    %again = transform.structured.match ops{["tensor.insert_slice"]} in %root : (!op) -> !op
    %same = transform.structured.insert_slice_to_copy %again : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
// A multiple of 0 leaves its loop alone, and poison may fill what is cut off again.
func.func @f(%a: tensor<5x7xf32>, %b: tensor<7x3xf32>, %c: tensor<5x3xf32>) -> tensor<5x3xf32> {
  %r = linalg.matmul
    ins(%a, %b : tensor<5x7xf32>, tensor<7x3xf32>) outs(%c : tensor<5x3xf32>) -> tensor<5x3xf32>
  return %r : tensor<5x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %p:3 = transform.structured.pad %op pad_to_multiple_of [4, 0] {padding_dimensions = [0, 1], padding_values = [#ub.poison, #ub.poison, #ub.poison]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
// The image grows as far as the padded window reaches.
func.func @f(%a: tensor<11xf32>, %b: tensor<3xf32>, %c: tensor<9xf32>) -> tensor<9xf32> {
  %r = linalg.conv_1d
    ins(%a, %b : tensor<11xf32>, tensor<3xf32>) outs(%c : tensor<9xf32>) -> tensor<9xf32>
  return %r : tensor<9xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %p:3 = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [0]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
// A strided window may stop short of the end of its image, which must not shrink.
func.func @f(%a: tensor<1x8x?x1xf32>, %b: tensor<3x3x1x3xf32>, %c: tensor<1x3x?x3xf32>) -> tensor<1x3x?x3xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<1x8x?x1xf32>, tensor<3x3x1x3xf32>) outs(%c : tensor<1x3x?x3xf32>) -> tensor<1x3x?x3xf32>
  return %r : tensor<1x3x?x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %p:2 = transform.structured.pad_tiling_interface %op to padding_sizes [0, 0, 2, 4] pad_to_multiple_of : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
// The cast stays unsigned.
func.func @f(%a: tensor<2x3xi8>, %b: tensor<3x4xi8>, %c: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %r = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
    ins(%a, %b : tensor<2x3xi8>, tensor<3x4xi8>) outs(%c : tensor<2x4xi32>) -> tensor<2x4xi32>
  return %r : tensor<2x4xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %r = transform.structured.transpose_matmul %op : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
// A filter may be dynamic.
func.func @f(%a: tensor<1x5x5x1xf32>, %b: tensor<?x2x2x1xf32>, %c: tensor<1x4x4x?xf32>) -> tensor<1x4x4x?xf32> {
  %r = linalg.conv_2d_nhwc_fhwc {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<1x5x5x1xf32>, tensor<?x2x2x1xf32>) outs(%c : tensor<1x4x4x?xf32>) -> tensor<1x4x4x?xf32>
  return %r : tensor<1x4x4x?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %r = transform.structured.transpose_conv2d %op : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
// The image has a row that no window reaches.
func.func @f(%a: tensor<1x2x5x1xf32>, %b: tensor<1x3x1x2xf32>, %c: tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<1x2x5x1xf32>, tensor<1x3x1x2xf32>) outs(%c : tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32>
  return %r : tensor<1x1x2x2xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %r = transform.structured.decompose %op : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
// A sum of booleans is an `or`.
func.func @f(%a: tensor<1x3x3x1xi1>, %b: tensor<2x2x1x1xi1>, %c: tensor<1x2x2x1xi1>) -> tensor<1x2x2x1xi1> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
    ins(%a, %b : tensor<1x3x3x1xi1>, tensor<2x2x1x1xi1>) outs(%c : tensor<1x2x2x1xi1>) -> tensor<1x2x2x1xi1>
  return %r : tensor<1x2x2x1xi1>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %cols, %r = transform.structured.convert_conv2d_to_img2col %op : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
// Operands that are all transposed alike can be flattened.
func.func @f(%a: tensor<2x3xf32>, %b: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j, i)>], iterator_types = ["parallel", "parallel"]}
    ins(%a : tensor<2x3xf32>) outs(%b : tensor<2x3xf32>) {
  ^bb0(%x: f32, %o: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %d = arith.subi %i, %j : index
    %n = arith.index_cast %d : index to i32
    %f = arith.sitofp %n : i32 to f32
    %s = arith.addf %x, %f : f32
    linalg.yield %s : f32
  } -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
func.func @g(%a: tensor<2x3xf32>, %b: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.elementwise kind=#linalg.elementwise_kind<exp>
    ins(%a : tensor<2x3xf32>) outs(%b : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %r = transform.structured.flatten_elementwise %op : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
// A padded accumulator is cut back from its own corner.
func.func @f(%a: tensor<9x7xf32>, %b: tensor<7x5xf32>, %c: tensor<9x5xf32>) -> tensor<9x5xf32> {
  %r = linalg.matmul
    ins(%a, %b : tensor<9x7xf32>, tensor<7x5xf32>) outs(%c : tensor<9x5xf32>) -> tensor<9x5xf32>
  return %r : tensor<9x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %t, %l:2 = transform.structured.tile_using_for %op tile_sizes [4, 0, 3] : (!op) -> (!op, !op, !op)
    %p:3 = transform.structured.pad %t {padding_dimensions = [0, 1, 2], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %p#0[2] : (!op) -> !op
    transform.apply_licm to %l#1 : !op
    %h = transform.structured.hoist_pad %pad by 1 loops : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
// A hoisted tile is transposed back by the inverse permutation.
func.func @f(%a: tensor<5x3x2xf32>, %b: tensor<5x3x2xf32>) -> tensor<5x3x2xf32> {
  %r = linalg.exp
    ins(%a : tensor<5x3x2xf32>) outs(%b : tensor<5x3x2xf32>) -> tensor<5x3x2xf32>
  return %r : tensor<5x3x2xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %t, %l = transform.structured.tile_using_for %op tile_sizes [4] : (!op) -> (!op, !op)
    %p:3 = transform.structured.pad %t {padding_dimensions = [0]} : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %p#0[0] : (!op) -> !op
    %h = transform.structured.hoist_pad %pad by 1 loops, transpose by [1, 2, 0] : (!op) -> !op
    transform.yield
  }
}
