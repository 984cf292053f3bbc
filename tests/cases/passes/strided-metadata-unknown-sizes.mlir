// RUN: transformd opt --expand-strided-metadata
// REFERENCE: differs, mlir-opt crashes

func.func @two_in_a_group(%m: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  %last = arith.subi %n, %c1 : index
  %e = memref.expand_shape %m [[0, 1]] output_shape [%n, %c1] : memref<?xf32> into memref<?x?xf32>
  %x = memref.load %e[%last, %c0] : memref<?x?xf32>
  return %x : f32
}
