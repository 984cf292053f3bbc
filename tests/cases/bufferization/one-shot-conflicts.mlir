// RUN: transformd opt "-one-shot-bufferize=test-analysis-only print-conflicts" -split-input-file

func.func @conflicts(%t: tensor<8xf32>, %x: f32, %i: index) -> f32 {
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<8xf32>) -> tensor<8xf32>
  %1 = tensor.insert %x into %0[%i] : tensor<8xf32>
  %old = tensor.extract %0[%i] : tensor<8xf32>
  return %old : f32
}
