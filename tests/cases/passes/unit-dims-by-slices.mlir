// RUN: transformd opt --linalg-fold-unit-extent-dims=use-rank-reducing-slices

#id = affine_map<(i, j) -> (i, j)>
#flip = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#line = affine_map<(i) -> (i)>

func.func @reduction(%a: tensor<1x4xf32>, %o: tensor<1xf32>) -> (tensor<1xf32>) {
  %0 = linalg.generic {indexing_maps = [#id, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<1x4xf32>) outs(%o : tensor<1xf32>) {
  ^bb0(%x: f32, %y: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s : f32
  } -> (tensor<1xf32>)
  return %0 : tensor<1xf32>
}

func.func @no_reduction_left(%a: tensor<4x1xf32>, %o: tensor<4xf32>) -> (tensor<4xf32>) {
  %0 = linalg.generic {indexing_maps = [#id, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x1xf32>) outs(%o : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s : f32
  } -> (tensor<4xf32>)
  return %0 : tensor<4xf32>
}

func.func @slices(%a: tensor<4x6xf32>, %b: tensor<6x4xf32>) -> (tensor<6x4xf32>) {
  %s = tensor.extract_slice %a[2, 1] [1, 4] [1, 1] : tensor<4x6xf32> to tensor<1x4xf32>
  %i = tensor.insert_slice %s into %b[5, 0] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<6x4xf32>
  return %i : tensor<6x4xf32>
}
