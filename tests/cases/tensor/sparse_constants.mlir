// RUN: transformd opt -canonicalize
func.func @listed_and_absent(%i: index) -> (f32, f32, i8, f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %table = arith.constant sparse<[[0, 0], [2, 0]], [1.5, -3.0]> : tensor<3x3xf32>
  %corner = arith.constant sparse<2, 7> : tensor<3x3xi8>
  %listed = tensor.extract %table[%c2, %c0] : tensor<3x3xf32>
  %absent = tensor.extract %table[%c0, %c2] : tensor<3x3xf32>
  %splat = tensor.extract %corner[%c2, %c2] : tensor<3x3xi8>
  %unknown = tensor.extract %table[%i, %c0] : tensor<3x3xf32>
  return %listed, %absent, %splat, %unknown : f32, f32, i8, f32
}
