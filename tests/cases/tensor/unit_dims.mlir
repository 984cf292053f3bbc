// RUN: transformd opt -canonicalize
// REFERENCE: differs, it drops the first size that became 1, and then casts ?x1 to ?x?

func.func @slice(%t: tensor<8x8x8xf32>, %n: index) -> tensor<?x?xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.extract_slice %t[0, 0, 0] [%c1, %n, 1] [1, 1, 1] : tensor<8x8x8xf32> to tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
