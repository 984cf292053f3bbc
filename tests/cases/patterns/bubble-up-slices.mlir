// RUN: transformd opt --transform-interpreter
func.func @rows(%x: tensor<60x7xf32>, %i: index, %n: index) -> tensor<1x?x5x3xf32> {
  %a = tensor.expand_shape %x [[0, 1, 2], [3]] output_shape [3, 4, 5, 7] : tensor<60x7xf32> into tensor<3x4x5x7xf32>
  %b = tensor.extract_slice %a[%i, 1, 0, 2] [1, %n, 5, 3] [1, 1, 1, 1] : tensor<3x4x5x7xf32> to tensor<1x?x5x3xf32>
  return %b : tensor<1x?x5x3xf32>
}

func.func @known_rows(%x: tensor<60xf32>) -> tensor<1x2x5xf32> {
  %a = tensor.expand_shape %x [[0, 1, 2]] output_shape [3, 4, 5] : tensor<60xf32> into tensor<3x4x5xf32>
  %b = tensor.extract_slice %a[2, 1, 0] [1, 2, 5] [1, 1, 1] : tensor<3x4x5xf32> to tensor<1x2x5xf32>
  return %b : tensor<1x2x5xf32>
}

func.func @open_rows(%x: tensor<?xf32>, %n: index, %m: index) -> tensor<2x?xf32> {
  %a = tensor.expand_shape %x [[0, 1]] output_shape [%n, %m] : tensor<?xf32> into tensor<?x?xf32>
  %b = tensor.extract_slice %a[1, 0] [2, %m] [1, 1] : tensor<?x?xf32> to tensor<2x?xf32>
  return %b : tensor<2x?xf32>
}

func.func @scattered(%x: tensor<60xf32>) -> tensor<2x2x5xf32> {
  %a = tensor.expand_shape %x [[0, 1, 2]] output_shape [3, 4, 5] : tensor<60xf32> into tensor<3x4x5xf32>
  %b = tensor.extract_slice %a[0, 1, 0] [2, 2, 5] [1, 1, 1] : tensor<3x4x5xf32> to tensor<2x2x5xf32>
  return %b : tensor<2x2x5xf32>
}

func.func @collapsed(%x: tensor<3x4x5x1x?xf32>, %i: index, %n: index) -> tensor<10x?xf32> {
  %a = tensor.collapse_shape %x [[0, 1, 2], [3, 4]] : tensor<3x4x5x1x?xf32> into tensor<60x?xf32>
  %b = tensor.extract_slice %a[25, %i] [10, %n] [1, 1] : tensor<60x?xf32> to tensor<10x?xf32>
  return %b : tensor<10x?xf32>
}

func.func @row_tail(%x: tensor<3x4x5xf32>) -> tensor<2xf32> {
  %a = tensor.collapse_shape %x [[0, 1, 2]] : tensor<3x4x5xf32> into tensor<60xf32>
  %b = tensor.extract_slice %a[28] [2] [1] : tensor<60xf32> to tensor<2xf32>
  return %b : tensor<2xf32>
}

func.func @row_middle(%x: tensor<3x4x5xf32>) -> tensor<2xf32> {
  %a = tensor.collapse_shape %x [[0, 1, 2]] : tensor<3x4x5xf32> into tensor<60xf32>
  %b = tensor.extract_slice %a[26] [2] [1] : tensor<60xf32> to tensor<2xf32>
  return %b : tensor<2xf32>
}

func.func @one_element(%x: tensor<3x4x5xf32>, %i: index) -> tensor<1xf32> {
  %a = tensor.collapse_shape %x [[0, 1, 2]] : tensor<3x4x5xf32> into tensor<60xf32>
  %b = tensor.extract_slice %a[%i] [1] [1] : tensor<60xf32> to tensor<1xf32>
  return %b : tensor<1xf32>
}

func.func @across_rows(%x: tensor<3x4x5xf32>) -> tensor<4xf32> {
  %a = tensor.collapse_shape %x [[0, 1, 2]] : tensor<3x4x5xf32> into tensor<60xf32>
  %b = tensor.extract_slice %a[3] [4] [1] : tensor<60xf32> to tensor<4xf32>
  return %b : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.bubble_up_extract_slice
    } : !transform.any_op
    transform.yield
  }
}
