// RUN: transformd opt --transform-interpreter
func.func @padded(%x: tensor<3x5xf32>, %d: tensor<1x1x8x4xf32>, %v: f32) -> (tensor<1x1x8x4xf32>, tensor<3x5xf32>) {
  %p = linalg.pack %x padding_value(%v : f32) inner_dims_pos = [1, 0] inner_tiles = [8, 4] into %d : tensor<3x5xf32> -> tensor<1x1x8x4xf32>
  %u = linalg.unpack %d inner_dims_pos = [1, 0] inner_tiles = [8, 4] into %x : tensor<1x1x8x4xf32> -> tensor<3x5xf32>
  return %p, %u : tensor<1x1x8x4xf32>, tensor<3x5xf32>
}

func.func @untiled_axes(%x: tensor<2x4x3xf32>, %d: tensor<2x1x3x4xf32>, %v: f32) -> (tensor<2x1x3x4xf32>, tensor<2x4x3xf32>) {
  %p = linalg.pack %x inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<2x4x3xf32> -> tensor<2x1x3x4xf32>
  %u = linalg.unpack %d inner_dims_pos = [1] inner_tiles = [4] into %x : tensor<2x1x3x4xf32> -> tensor<2x4x3xf32>
  return %p, %u : tensor<2x1x3x4xf32>, tensor<2x4x3xf32>
}

func.func @several_tiles(%x: tensor<8xf32>, %d: tensor<2x4xf32>, %v: f32) -> (tensor<2x4xf32>, tensor<8xf32>) {
  %p = linalg.pack %x inner_dims_pos = [0] inner_tiles = [4] into %d : tensor<8xf32> -> tensor<2x4xf32>
  %u = linalg.unpack %d inner_dims_pos = [0] inner_tiles = [4] into %x : tensor<2x4xf32> -> tensor<8xf32>
  return %p, %u : tensor<2x4xf32>, tensor<8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.linalg.decompose_pack_unpack
    } : !transform.any_op
    transform.yield
  }
}
