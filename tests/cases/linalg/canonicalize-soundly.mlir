// RUN: transformd opt -canonicalize
// REFERENCE: differs, mlir-opt changes what each of these computes

#diagonal = affine_map<(i) -> (i, i)>
func.func @copy_of_a_diagonal(%a: tensor<4x4xf32>, %b: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]} ins(%a : tensor<4x4xf32>) outs(%b : tensor<4x4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

func.func @unsigned_copy_over_a_fill(%a: tensor<4xi8>, %b: tensor<4xi32>, %v: i32) -> tensor<4xi32> {
  %f = linalg.fill ins(%v : i32) outs(%b : tensor<4xi32>) -> tensor<4xi32>
  %0 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%a : tensor<4xi8>) outs(%f : tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

func.func @splat_with_unknown_padding(%p: tensor<2x4xf32>, %v: f32) -> tensor<2x4xf32> {
  %ones = arith.constant dense<1.0> : tensor<7xf32>
  %0 = linalg.pack %ones padding_value(%v : f32) inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<7xf32> -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

func.func @strided_pad_into_fill(%v: f32, %x: tensor<4xf32>, %all: tensor<32xf32>) -> tensor<32xf32> {
  %f = linalg.fill ins(%v : f32) outs(%all : tensor<32xf32>) -> tensor<32xf32>
  %p = tensor.pad %x low[2] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<8xf32>
  %0 = tensor.insert_slice %p into %f[1] [8] [3] : tensor<8xf32> into tensor<32xf32>
  return %0 : tensor<32xf32>
}
