// RUN: transformd opt -canonicalize
// REFERENCE: differs, it takes the wrong dimension for the dropped one and leaves the dim unfolded

func.func @dim(%m: memref<?x?x?xf32, strided<[?, ?, ?]>>, %n: index) -> index {
  %c1 = arith.constant 1 : index
  %0 = memref.subview %m[0, 0, 0] [1, %n, 1] [1, 1, 1] : memref<?x?x?xf32, strided<[?, ?, ?]>> to memref<1x?xf32, strided<[?, ?]>>
  %1 = memref.dim %0, %c1 : memref<1x?xf32, strided<[?, ?]>>
  return %1 : index
}
