// RUN: transformd opt --transform-interpreter
func.func @reshapes(%n: index) -> (tensor<?x2x6xf32>, tensor<?xf32>) {
  %e = tensor.empty(%n) : tensor<?x12xf32>
  %a = tensor.expand_shape %e [[0], [1, 2]] output_shape [%n, 2, 6] : tensor<?x12xf32> into tensor<?x2x6xf32>
  %b = tensor.collapse_shape %e [[0, 1]] : tensor<?x12xf32> into tensor<?xf32>
  return %a, %b : tensor<?x2x6xf32>, tensor<?xf32>
}

func.func @slice(%n: index) -> tensor<?x3xf32> {
  %e = tensor.empty() : tensor<9x9x9xf32>
  %a = tensor.extract_slice %e[0, 1, 2] [%n, 1, 3] [1, 1, 1] : tensor<9x9x9xf32> to tensor<?x3xf32>
  return %a : tensor<?x3xf32>
}

func.func @concat(%n: index) -> tensor<5x?xf32> {
  %a = tensor.empty(%n) : tensor<5x?xf32>
  %b = tensor.empty() : tensor<5x3xf32>
  %r = tensor.concat dim(1) %a, %b : (tensor<5x?xf32>, tensor<5x3xf32>) -> tensor<5x?xf32>
  return %r : tensor<5x?xf32>
}

func.func @relayouts(%d: tensor<2x8x4xf32>, %u: tensor<8x8xf32>, %v: f32) -> (tensor<2x8x4xf32>, tensor<2x8x4xf32>, tensor<8x8xf32>) {
  %e = tensor.empty() : tensor<8x8xf32>
  %f = tensor.empty() : tensor<2x8x4xf32>
  %a = linalg.pack %e inner_dims_pos = [0] inner_tiles = [4] into %d : tensor<8x8xf32> -> tensor<2x8x4xf32>
  %b = linalg.pack %e padding_value(%v : f32) inner_dims_pos = [0] inner_tiles = [4] into %d : tensor<8x8xf32> -> tensor<2x8x4xf32>
  %c = linalg.unpack %f inner_dims_pos = [0] inner_tiles = [4] into %u : tensor<2x8x4xf32> -> tensor<8x8xf32>
  return %a, %b, %c : tensor<2x8x4xf32>, tensor<2x8x4xf32>, tensor<8x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.fold_tensor_empty
    } : !transform.any_op
    transform.yield
  }
}
