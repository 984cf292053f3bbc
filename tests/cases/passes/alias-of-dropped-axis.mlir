// RUN: transformd opt --fold-memref-alias-ops
!row = memref<4xf32, strided<[1], offset: ?>>
func.func @f(%m: memref<8x4xf32>, %i: index, %j: index) -> f32 {
  %c2 = arith.constant 2 : index
  %at = affine.apply affine_map<(i)[s] -> (i ceildiv s)>(%i)[%c2]
  %row = memref.subview %m[%at, 0] [1, 4] [1, 1] : memref<8x4xf32> to !row
  %x = memref.load %row[%j] : !row
  return %x : f32
}
