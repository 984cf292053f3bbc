// RUN: transformd opt --transform-interpreter
func.func @pad(%x: tensor<13x6xf32>, %d: tensor<4x2x4x3xf32>, %v: f32) -> tensor<4x2x4x3xf32> {
  %p = tensor.pad %x low[0, 0] high[3, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<13x6xf32> to tensor<16x6xf32>
  %r = linalg.pack %p inner_dims_pos = [0, 1] inner_tiles = [4, 3] into %d : tensor<16x6xf32> -> tensor<4x2x4x3xf32>
  return %r : tensor<4x2x4x3xf32>
}

func.func @pad_by_a_tile(%x: tensor<12xf32>, %d: tensor<4x4xf32>, %v: f32) -> tensor<4x4xf32> {
  %p = tensor.pad %x low[0] high[4] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<12xf32> to tensor<16xf32>
  %r = linalg.pack %p inner_dims_pos = [0] inner_tiles = [4] into %d : tensor<16xf32> -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

func.func @slice(%x: tensor<4x2x4x3xf32>, %d: tensor<16x6xf32>) -> tensor<13x5xf32> {
  %u = linalg.unpack %x inner_dims_pos = [0, 1] inner_tiles = [4, 3] into %d : tensor<4x2x4x3xf32> -> tensor<16x6xf32>
  %r = tensor.extract_slice %u[0, 0] [13, 5] [1, 1] : tensor<16x6xf32> to tensor<13x5xf32>
  return %r : tensor<13x5xf32>
}

func.func @transpose_of_pack(%x: tensor<?x6x5xf32>, %d: tensor<2x5x?x4x3xf32>, %e: tensor<5x?x2x3x4xf32>, %v: f32) -> tensor<5x?x2x3x4xf32> {
  %p = linalg.pack %x padding_value(%v : f32) outer_dims_perm = [1, 2, 0] inner_dims_pos = [0, 1] inner_tiles = [4, 3] into %d : tensor<?x6x5xf32> -> tensor<2x5x?x4x3xf32>
  %r = linalg.transpose ins(%p : tensor<2x5x?x4x3xf32>) outs(%e : tensor<5x?x2x3x4xf32>) permutation = [1, 2, 0, 4, 3]
  return %r : tensor<5x?x2x3x4xf32>
}

func.func @pack_of_transpose(%x: tensor<5x8x6xf32>, %e: tensor<8x6x5xf32>, %d: tensor<2x2x5x4x3xf32>) -> tensor<2x2x5x4x3xf32> {
  %t = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (k, i, j)>, affine_map<(i, j, k) -> (i, j, k)>], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%x : tensor<5x8x6xf32>) outs(%e : tensor<8x6x5xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<8x6x5xf32>
  %r = linalg.pack %t inner_dims_pos = [0, 1] inner_tiles = [4, 3] into %d : tensor<8x6x5xf32> -> tensor<2x2x5x4x3xf32>
  return %r : tensor<2x2x5x4x3xf32>
}

func.func @transpose_of_unpack(%x: tensor<2x2x5x4x3xf32>, %d: tensor<7x6x5xf32>, %e: tensor<6x5x7xf32>) -> tensor<6x5x7xf32> {
  %u = linalg.unpack %x inner_dims_pos = [0, 1] inner_tiles = [4, 3] into %d : tensor<2x2x5x4x3xf32> -> tensor<7x6x5xf32>
  %r = linalg.transpose ins(%u : tensor<7x6x5xf32>) outs(%e : tensor<6x5x7xf32>) permutation = [1, 2, 0]
  return %r : tensor<6x5x7xf32>
}

func.func @unpack_of_transpose(%x: tensor<5x?x2x3x4xf32>, %e: tensor<?x2x5x4x3xf32>, %d: tensor<?x6x5xf32>) -> tensor<?x6x5xf32> {
  %t = linalg.transpose ins(%x : tensor<5x?x2x3x4xf32>) outs(%e : tensor<?x2x5x4x3xf32>) permutation = [1, 2, 0, 4, 3]
  %r = linalg.unpack %t inner_dims_pos = [0, 1] inner_tiles = [4, 3] into %d : tensor<?x2x5x4x3xf32> -> tensor<?x6x5xf32>
  return %r : tensor<?x6x5xf32>
}

func.func @tile_moves_outward(%x: tensor<8xf32>, %d: tensor<2x4xf32>, %e: tensor<4x2xf32>) -> tensor<4x2xf32> {
  %p = linalg.pack %x inner_dims_pos = [0] inner_tiles = [4] into %d : tensor<8xf32> -> tensor<2x4xf32>
  %r = linalg.transpose ins(%p : tensor<2x4xf32>) outs(%e : tensor<4x2xf32>) permutation = [1, 0]
  return %r : tensor<4x2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.fold_into_pack_and_unpack
    } : !transform.any_op
    transform.yield
  }
}
