// RUN: transformd opt
func.func @f(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %b: tensor<2x4x4xf32>, %m: memref<4x4xf32>, %s: f32, %i: tensor<1x4x4xf32>, %p: tensor<2x2x2x2xf32>, %mv: memref<4xf32>) {
  %0 = linalg.matmul {cast = #linalg.type_fn<cast_signed>, z} ins(%a, %a: tensor<4x4xf32>, tensor<4x4xf32>) outs(%a: tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = linalg.matmul indexing_maps = [affine_map<(a,b,c)->(c,a)>,affine_map<(a,b,c)->(c,b)>,affine_map<(a,b,c)->(a,b)>] {z} ins(%a, %a: tensor<4x4xf32>, tensor<4x4xf32>) outs(%a: tensor<4x4xf32>) -> tensor<4x4xf32>
  %2 = linalg.contract indexing_maps = [affine_map<(a,b,c)->(c,a)>,affine_map<(a,b,c)->(c,b)>,affine_map<(a,b,c)->(a,b)>] {z} ins(%a, %a: tensor<4x4xf32>, tensor<4x4xf32>) outs(%a: tensor<4x4xf32>) -> tensor<4x4xf32>
  %3 = linalg.elementwise kind=#linalg.elementwise_kind<exp> {z} ins(%a: tensor<4x4xf32>) outs(%a: tensor<4x4xf32>) -> tensor<4x4xf32>
  %4 = linalg.map {arith.addf {fastmath=#arith.fastmath<fast>}} ins(%a, %a: tensor<4x4xf32>, tensor<4x4xf32>) outs(%a: tensor<4x4xf32>) {z}
  %5 = linalg.reduce {arith.addf} ins(%a: tensor<4x4xf32>) outs(%v: tensor<4xf32>) dimensions = [1] {z}
  %6 = linalg.reduce ins(%a: tensor<4x4xf32>) outs(%v: tensor<4xf32>) dimensions = [1] {z} (%x: f32, %y: f32) { linalg.yield %x {q} : f32 }
  %7 = linalg.map outs(%a: tensor<4x4xf32>) (%y: f32) { linalg.yield %s : f32 }
  %8 = linalg.transpose ins(%a: tensor<4x4xf32>) outs(%a: tensor<4x4xf32>) permutation = [1, 0] {z}
  %9 = linalg.broadcast ins(%v: tensor<4xf32>) outs(%a: tensor<4x4xf32>) dimensions = [1] {z}
  %10 = linalg.fill {z} ins(%s: f32) outs(%a: tensor<4x4xf32>) -> tensor<4x4xf32>
  %11 = linalg.conv_1d_nwc_wcf ins(%i, %i: tensor<1x4x4xf32>, tensor<1x4x4xf32>) outs(%i: tensor<1x4x4xf32>) -> tensor<1x4x4xf32>
  %12 = linalg.copy ins(%a: tensor<4x4xf32>) outs(%a: tensor<4x4xf32>) -> tensor<4x4xf32>
  %13 = linalg.generic {doc="a", zz, indexing_maps = [affine_map<(a,b)->(a,b)>], iterator_types=["parallel","parallel"], library_call="x"} outs(%a: tensor<4x4xf32>) attrs = {z} { ^bb0(%x: f32): %k = linalg.index 0 {z} : index
   linalg.yield %x : f32} -> tensor<4x4xf32>
  %14 = linalg.softmax {z} dimension(1) ins(%a: tensor<4x4xf32>) outs(%a: tensor<4x4xf32>) -> tensor<4x4xf32>
  %15 = linalg.pack %a padding_value(%s: f32) outer_dims_perm = [0, 1] inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %p {z} : tensor<4x4xf32> -> tensor<2x2x2x2xf32>
  %16 = linalg.unpack %p inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %a {z} : tensor<2x2x2x2xf32> -> tensor<4x4xf32> 
  %17 = linalg.batch_reduce_matmul ins(%b, %b: tensor<2x4x4xf32>, tensor<2x4x4xf32>) outs(%a: tensor<4x4xf32>) -> tensor<4x4xf32>
  linalg.transpose ins(%m: memref<4x4xf32>) outs(%m: memref<4x4xf32>) permutation = [1, 0]
  linalg.map {math.exp} ins(%m: memref<4x4xf32>) outs(%m: memref<4x4xf32>)
  linalg.softmax dimension(1) ins(%m: memref<4x4xf32>) outs(%m: memref<4x4xf32>)
  %18 = linalg.batch_matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%b, %b: tensor<2x4x4xf32>, tensor<2x4x4xf32>) outs(%b: tensor<2x4x4xf32>) -> tensor<2x4x4xf32>
  return
}

// An argument's attribute borrows an alias, even a later one, and never defines one.
func.func @aliases(%a: tensor<f32> {my.borrowed = affine_map<() -> ()>, my.own = affine_map<(i) -> (i + 1)>}) {
  %0 = "tensor.empty"() {map = affine_map<() -> ()>} : () -> tensor<f32>
  %1 = "tensor.insert_slice"(%a, %0) {operand_segment_sizes = array<i32: 1, 1, 0, 0, 0>, static_offsets = array<i64>, static_sizes = array<i64>, static_strides = array<i64>} : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return
}
