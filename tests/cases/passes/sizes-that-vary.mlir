// RUN: transformd opt --convert-elementwise-to-linalg --convert-linalg-to-affine-loops --fold-memref-alias-ops
// REFERENCE: differs, mlir-opt cuts the chosen tensor, builds an invalid loop, and loads past an axis

func.func @whole_tensors(%c: i1, %a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %r = arith.select %c, %a, %b : tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @prefixes(%m: memref<4xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %part = memref.subview %m[0] [%i] [1] : memref<4xf32> to memref<?xf32, strided<[1]>>
    linalg.fill ins(%x : f32) outs(%part : memref<?xf32, strided<[1]>>)
  }
  return
}

func.func @two_rows(%m: memref<2x3x4xf32>, %i: index, %j: index) -> vector<2x4xf32> {
  %rows = memref.collapse_shape %m [[0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
  %r = vector.load %rows[%i, %j] : memref<6x4xf32>, vector<2x4xf32>
  return %r : vector<2x4xf32>
}
