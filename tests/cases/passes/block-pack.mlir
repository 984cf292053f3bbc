// RUN: transformd opt --linalg-block-pack-matmul="block-factors=2,4,3 lhs-transpose-outer-blocks" --canonicalize

func.func @matmul(%a: tensor<5x6xf32>, %b: tensor<6x8xf32>, %c: tensor<5x8xf32>) -> (tensor<5x8xf32>) {
  %0 = linalg.matmul ins(%a, %b : tensor<5x6xf32>, tensor<6x8xf32>) outs(%c : tensor<5x8xf32>) -> tensor<5x8xf32>
  return %0 : tensor<5x8xf32>
}
