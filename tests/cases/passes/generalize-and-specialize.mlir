// RUN: transformd opt --linalg-generalize-named-ops --linalg-specialize-generic-ops

#id = affine_map<(i, j) -> (i, j)>
#flip = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#line = affine_map<(i) -> (i)>

func.func @matmul(%a: tensor<4x5xf32>, %b: tensor<5x6xf32>, %c: tensor<4x6xf32>) -> (tensor<4x6xf32>) {
  %0 = linalg.matmul ins(%a, %b : tensor<4x5xf32>, tensor<5x6xf32>) outs(%c : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}

func.func @unfolded(%a: tensor<6x4xf32>, %b: tensor<4xf32>, %c: tensor<4x6xf32>) -> (tensor<4x6xf32>) {
  %0 = linalg.generic {indexing_maps = [#flip, #row, #id], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : tensor<6x4xf32>, tensor<4xf32>) outs(%c : tensor<4x6xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s : f32
  } -> (tensor<4x6xf32>)
  return %0 : tensor<4x6xf32>
}
