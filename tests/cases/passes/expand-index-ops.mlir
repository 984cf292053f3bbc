// RUN: transformd opt --affine-expand-index-ops

func.func @digits(%a: index, %m: memref<?xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  %0:3 = affine.delinearize_index %a into (%n, 3) : index, index, index
  %1 = affine.linearize_index [%0#2, %0#0, %0#1] by (5, %n) : index
  return %0#1, %1 : index, index
}
