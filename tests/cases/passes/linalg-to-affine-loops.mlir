// RUN: transformd opt --convert-linalg-to-affine-loops

#id = affine_map<(i, j) -> (i, j)>
#flip = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#line = affine_map<(i) -> (i)>

func.func @matmul(%a: memref<?x5xf32>, %b: memref<5x3xf32>, %c: memref<?x3xf32>) {
  linalg.matmul ins(%a, %b : memref<?x5xf32>, memref<5x3xf32>) outs(%c : memref<?x3xf32>)
  return
}

func.func @convolution(%a: memref<9xf32>, %b: memref<3xf32>, %c: memref<7xf32>) {
  linalg.conv_1d ins(%a, %b : memref<9xf32>, memref<3xf32>) outs(%c : memref<7xf32>)
  return
}

func.func @index(%a: memref<4x6xf32>, %b: memref<6x4xf32>) {
  linalg.generic {indexing_maps = [#id, #flip], iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<4x6xf32>) outs(%b : memref<6x4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %i = linalg.index 1 : index
    %n = arith.index_cast %i : index to i32
    %f = arith.sitofp %n : i32 to f32
    %s = arith.addf %x, %f : f32
    linalg.yield %s : f32
  }
  return
}

func.func @no_loop(%v: f32, %a: memref<f32>) {
  linalg.fill ins(%v : f32) outs(%a : memref<f32>)
  return
}
