// RUN: transformd opt -canonicalize -split-input-file

func.func @casts(%a: tensor<4x8xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x16xf32> {
  %0 = tensor.cast %a : tensor<4x8xf32> to tensor<?x?xf32>
  %1 = linalg.matmul {tag} ins(%0, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %2 = tensor.cast %1 : tensor<?x?xf32> to tensor<?x16xf32>
  return %2 : tensor<?x16xf32>
}

func.func @casts_of_primitives(%a: tensor<4x8xf32>, %b: tensor<?x?xf32>, %v: tensor<?xf32>) -> (tensor<?x?xf32>, tensor<?xf32>, tensor<?x?xf32>, tensor<?x?xf32>) {
  %0 = tensor.cast %a : tensor<4x8xf32> to tensor<?x?xf32>
  %1 = linalg.map { math.exp } ins(%0 : tensor<?x?xf32>) outs(%b : tensor<?x?xf32>)
  %2 = linalg.reduce { arith.addf } ins(%0 : tensor<?x?xf32>) outs(%v : tensor<?xf32>) dimensions = [0]
  %3 = linalg.transpose ins(%0 : tensor<?x?xf32>) outs(%b : tensor<?x?xf32>) permutation = [1, 0]
  %4 = linalg.softmax dimension(1) ins(%0 : tensor<?x?xf32>) outs(%0 : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %1, %2, %3, %4 : tensor<?x?xf32>, tensor<?xf32>, tensor<?x?xf32>, tensor<?x?xf32>
}

func.func @buffers(%a: memref<4xf32>, %b: memref<?xf32>, %none: memref<0xf32>, %v: f32) {
  %0 = memref.cast %a : memref<4xf32> to memref<?xf32>
  linalg.copy ins(%0 : memref<?xf32>) outs(%b : memref<?xf32>)
  linalg.map { math.exp } ins(%0 : memref<?xf32>) outs(%b : memref<?xf32>)
  linalg.copy ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  linalg.fill ins(%v : f32) outs(%none : memref<0xf32>)
  linalg.broadcast ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) dimensions = []
  return
}

// -----

#id = affine_map<(i, j) -> (i, j)>
func.func @generics(%a: tensor<1x?xindex>, %b: tensor<1x?xindex>) -> (tensor<1x?xindex>, tensor<1x?xindex>, index) {
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]} ins(%a : tensor<1x?xindex>) outs(%b : tensor<1x?xindex>) {
  ^bb0(%x: index, %y: index):
    linalg.yield %x : index
  } -> tensor<1x?xindex>
  %1 = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel", "parallel"]} outs(%b : tensor<1x?xindex>) {
  ^bb0(%y: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %s = arith.subi %i, %j : index
    linalg.yield %s : index
  } -> tensor<1x?xindex>
  %c1 = arith.constant 1 : index
  %n = tensor.dim %1, %c1 : tensor<1x?xindex>
  return %0, %1, %n : tensor<1x?xindex>, tensor<1x?xindex>, index
}

func.func @constant_in_an_implied_body(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.reciprocal ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @fills(%v: f32, %a: tensor<4x6xf32>, %b: tensor<4x6xf32>, %t: tensor<6x4xf32>, %p: tensor<2x6x2xf32>, %i: index)
    -> (f32, tensor<24xf32>, tensor<2x2x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>, tensor<6x4xf32>, tensor<2x6x2xf32>, tensor<8x6xf32>, tensor<?x8xf32>) {
  %f = linalg.fill ins(%v : f32) outs(%a : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = tensor.extract %f[%i, %i] : tensor<4x6xf32>
  %1 = tensor.collapse_shape %f [[0, 1]] : tensor<4x6xf32> into tensor<24xf32>
  %2 = tensor.expand_shape %f [[0, 1], [2]] output_shape [2, 2, 6] : tensor<4x6xf32> into tensor<2x2x6xf32>
  %3 = linalg.copy ins(%f : tensor<4x6xf32>) outs(%b : tensor<4x6xf32>) -> tensor<4x6xf32>
  %4 = linalg.copy ins(%b : tensor<4x6xf32>) outs(%f : tensor<4x6xf32>) -> tensor<4x6xf32>
  %5 = linalg.transpose ins(%f : tensor<4x6xf32>) outs(%t : tensor<6x4xf32>) permutation = [1, 0]
  %6 = linalg.pack %f inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<4x6xf32> -> tensor<2x6x2xf32>
  %7 = tensor.concat dim(0) %f, %3 : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<8x6xf32>
  %8 = tensor.pad %f low[%i, 1] high[2, 1] {
  ^bb0(%x: index, %y: index):
    tensor.yield %v : f32
  } : tensor<4x6xf32> to tensor<?x8xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : f32, tensor<24xf32>, tensor<2x2x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>, tensor<6x4xf32>, tensor<2x6x2xf32>, tensor<8x6xf32>, tensor<?x8xf32>
}

func.func @pad_into_fill(%v: f32, %x: tensor<?xf32>, %y: tensor<4xf32>, %all: tensor<32xf32>, %h: index) -> tensor<32xf32> {
  %f = linalg.fill ins(%v : f32) outs(%all : tensor<32xf32>) -> tensor<32xf32>
  %0 = tensor.insert_slice %y into %f[0] [4] [1] : tensor<4xf32> into tensor<32xf32>
  %p = tensor.pad %x low[2] high[%h] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<?xf32> to tensor<8xf32>
  %1 = tensor.insert_slice %p into %0[10] [8] [1] : tensor<8xf32> into tensor<32xf32>
  return %1 : tensor<32xf32>
}

// -----

func.func @movements(%a: tensor<2x?xf32>, %b: tensor<2x3x?xf32>, %c: tensor<?x2x3xf32>, %d: tensor<3x?x2xf32>, %e: tensor<5x2x3x?xf32>, %b2: tensor<2x3x?xf32>)
    -> (tensor<3x?x2xf32>, tensor<5x2x3x?xf32>, tensor<2x?xf32>) {
  %0 = linalg.broadcast ins(%a : tensor<2x?xf32>) outs(%b : tensor<2x3x?xf32>) dimensions = [1]
  %1 = linalg.transpose ins(%0 : tensor<2x3x?xf32>) outs(%c : tensor<?x2x3xf32>) permutation = [2, 0, 1]
  %2 = linalg.transpose ins(%1 : tensor<?x2x3xf32>) outs(%d : tensor<3x?x2xf32>) permutation = [2, 0, 1]
  %3 = linalg.broadcast ins(%a : tensor<2x?xf32>) outs(%b2 : tensor<2x3x?xf32>) dimensions = [1]
  %4 = linalg.broadcast ins(%3 : tensor<2x3x?xf32>) outs(%e : tensor<5x2x3x?xf32>) dimensions = [0]
  %5 = linalg.transpose ins(%a : tensor<2x?xf32>) outs(%a : tensor<2x?xf32>) permutation = [0, 1]
  return %2, %4, %5 : tensor<3x?x2xf32>, tensor<5x2x3x?xf32>, tensor<2x?xf32>
}

// -----

func.func @relayouts(%a: tensor<16x5xf32>, %p: tensor<2x5x8xf32>, %v: f32, %q: tensor<2x?x8xf32>, %u: tensor<16x?xf32>)
    -> (tensor<16x5xf32>, tensor<2x5x8xf32>, tensor<2x5x8xf32>, tensor<2x?x8xf32>, tensor<16x?xf32>, tensor<13x5xf32>) {
  %0 = linalg.pack %a padding_value(%v : f32) inner_dims_pos = [0] inner_tiles = [8] into %p : tensor<16x5xf32> -> tensor<2x5x8xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [8] into %a : tensor<2x5x8xf32> -> tensor<16x5xf32>
  %2 = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [8] into %a : tensor<2x5x8xf32> -> tensor<16x5xf32>
  %3 = linalg.pack %2 outer_dims_perm = [0, 1] inner_dims_pos = [0] inner_tiles = [8] into %p : tensor<16x5xf32> -> tensor<2x5x8xf32>
  %ones = arith.constant dense<1.0> : tensor<16x5xf32>
  %4 = linalg.pack %ones inner_dims_pos = [0] inner_tiles = [8] into %p : tensor<16x5xf32> -> tensor<2x5x8xf32>
  %5 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [8] into %q {tag} : tensor<16x5xf32> -> tensor<2x?x8xf32>
  %6 = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [8] into %u {tag} : tensor<2x5x8xf32> -> tensor<16x?xf32>
  %f = linalg.fill ins(%v : f32) outs(%a : tensor<16x5xf32>) -> tensor<16x5xf32>
  %7 = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [8] into %f : tensor<2x5x8xf32> -> tensor<16x5xf32>
  %8 = tensor.extract_slice %7[0, 0] [13, 5] [1, 1] : tensor<16x5xf32> to tensor<13x5xf32>
  return %1, %3, %4, %5, %6, %8 : tensor<16x5xf32>, tensor<2x5x8xf32>, tensor<2x5x8xf32>, tensor<2x?x8xf32>, tensor<16x?xf32>, tensor<13x5xf32>
}

func.func @tile_from_a_cast(%a: tensor<16xf32>, %p: tensor<2x8xf32>) -> tensor<2x?xf32> {
  %c8 = arith.constant 8 : index
  %0 = tensor.cast %p : tensor<2x8xf32> to tensor<2x?xf32>
  %1 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [%c8] into %0 {tag} : tensor<16xf32> -> tensor<2x?xf32>
  return %1 : tensor<2x?xf32>
}
