// RUN: transformd opt -transform-interpreter -split-input-file

// A tile of a pad may be all padding.
!op = !transform.any_op
func.func @f(%a: tensor<5x4xf32>, %v: f32) -> tensor<11x4xf32> {
  %0 = tensor.pad %a low[4, 0] high[2, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } {root} : tensor<5x4xf32> to tensor<11x4xf32>
  return %0 : tensor<11x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:3 = transform.structured.tile_using_for %op tile_sizes [3, 2] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// A pack is tiled by whole inner tiles.
!op = !transform.any_op
func.func @f(%a: tensor<10x4xf32>, %c: tensor<4x3x4xf32>, %v: f32) -> tensor<4x3x4xf32> {
  %0 = linalg.pack %a padding_value(%v : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [4] into %c {root} : tensor<10x4xf32> -> tensor<4x3x4xf32>
  return %0 : tensor<4x3x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:2 = transform.structured.tile_using_for %op tile_sizes [0, 2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// An unpack whose tiles line up with the inner ones.
!op = !transform.any_op
func.func @f(%a: tensor<3x4x4xf32>, %c: tensor<10x4xf32>) -> tensor<10x4xf32> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [4] into %c {root} : tensor<3x4x4xf32> -> tensor<10x4xf32>
  return %0 : tensor<10x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:2 = transform.structured.tile_using_for %op tile_sizes [8] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// One whose tiles do not.
!op = !transform.any_op
func.func @f(%a: tensor<3x4x4xf32>, %c: tensor<10x4xf32>) -> tensor<10x4xf32> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [4] into %c {root} : tensor<3x4x4xf32> -> tensor<10x4xf32>
  return %0 : tensor<10x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:2 = transform.structured.tile_using_for %op tile_sizes [3] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Rows of a softmax.
!op = !transform.any_op
func.func @f(%a: tensor<6x10xf32>, %c: tensor<6x10xf32>) -> tensor<6x10xf32> {
  %0 = linalg.softmax {root} dimension(1) ins(%a : tensor<6x10xf32>) outs(%c : tensor<6x10xf32>) -> tensor<6x10xf32>
  return %0 : tensor<6x10xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:2 = transform.structured.tile_using_for %op tile_sizes [4] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Winograd tiles overlap in the image.
!op = !transform.any_op
func.func @f(%a: tensor<1x6x6x3xf32>, %c: tensor<4x4x2x2x1x3xf32>) -> tensor<4x4x2x2x1x3xf32> {
  %0 = linalg.winograd_input_transform {root} fmr(F_2_3) ins(%a : tensor<1x6x6x3xf32>) outs(%c : tensor<4x4x2x2x1x3xf32>) -> tensor<4x4x2x2x1x3xf32>
  return %0 : tensor<4x4x2x2x1x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match attributes {root} in %root : (!op) -> !op
    %r:3 = transform.structured.tile_using_for %op tile_sizes [0, 0, 1, 1] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
