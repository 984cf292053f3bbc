// RUN: transformd opt -eliminate-empty-tensors -empty-tensor-to-alloc-tensor -split-input-file

func.func @halves(%x: f32) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %half = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %whole = tensor.empty() : tensor<8xf32>
  %0 = tensor.insert_slice %half into %whole[4] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %0 : tensor<8xf32>
}
