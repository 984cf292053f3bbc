// A dense layer: relu(x @ w + bias).
#each = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
!matrix = tensor<512x512xf32>

func.func @dense(%x: !matrix, %w: !matrix, %bias: tensor<512xf32>) -> !matrix {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !matrix
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !matrix) -> !matrix
  %product = linalg.matmul ins(%x, %w : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %result = linalg.generic {indexing_maps = [#each, #column, #each], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : !matrix, tensor<512xf32>) outs(%empty : !matrix) {
  ^bb0(%p: f32, %b: f32, %unused: f32):
    %sum = arith.addf %p, %b : f32
    %relu = arith.maximumf %sum, %zero : f32
    linalg.yield %relu : f32
  } -> !matrix
  return %result : !matrix
}
