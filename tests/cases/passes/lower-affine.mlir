// RUN: transformd opt --lower-affine

func.func @arithmetic(%a: index, %b: index) -> (index, index, index, index, index) {
  %0 = affine.apply affine_map<(i)[s] -> (i mod 5 + s floordiv 3 - i ceildiv 4)>(%a)[%b]
  %1 = affine.min affine_map<(i, j) -> (i, j + 2, 7)>(%a, %b)
  %2:2 = affine.delinearize_index %a into (4) : index, index
  %3 = affine.linearize_index [%a, %b, %0] by (3, 5) : index
  return %0, %1, %2#0, %2#1, %3 : index, index, index, index, index
}

func.func @control(%m: memref<8x8xf32>, %v: f32) -> (f32, f32) {
  %sum = affine.for %i = 0 to 8 step 2 iter_args(%s = %v) -> f32 {
    %x = affine.if affine_set<(i) : (i - 2 >= 0, 5 - i >= 0)>(%i) -> f32 {
      %l = affine.load %m[%i + 1, 3] : memref<8x8xf32>
      affine.yield %l : f32
    } else {
      affine.store %s, %m[%i, %i] : memref<8x8xf32>
      affine.yield %v : f32
    }
    %t = arith.addf %s, %x : f32
    affine.yield %t : f32
  }
  %most = affine.parallel (%i, %j) = (0, 1) to (8, 8) step (1, 3) reduce ("maximumf") -> f32 {
    %l = affine.load %m[%i, %j] : memref<8x8xf32>
    affine.yield %l : f32
  }
  return %sum, %most : f32, f32
}
