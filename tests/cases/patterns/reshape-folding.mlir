// RUN: transformd opt --transform-interpreter
func.func @expand_of_slice(%x: tensor<?x?x?xf32>, %n: index) -> tensor<?x1x5xf32> {
  %a = tensor.extract_slice %x[0, 2, 1] [%n, 1, 5] [1, 1, 1] : tensor<?x?x?xf32> to tensor<?x5xf32>
  %b = tensor.expand_shape %a [[0, 1], [2]] output_shape [%n, 1, 5] : tensor<?x5xf32> into tensor<?x1x5xf32>
  return %b : tensor<?x1x5xf32>
}

func.func @collapse_of_slice(%x: tensor<?x?x?xf32>, %n: index) -> tensor<?x5xf32> {
  %a = tensor.extract_slice %x[0, 2, 1] [%n, 1, 5] [1, 1, 1] : tensor<?x?x?xf32> to tensor<?x1x5xf32>
  %b = tensor.collapse_shape %a [[0, 1], [2]] : tensor<?x1x5xf32> into tensor<?x5xf32>
  return %b : tensor<?x5xf32>
}

func.func @insert_of_collapse(%x: tensor<3x1x5xf32>, %y: tensor<8x8x8xf32>) -> tensor<8x8x8xf32> {
  %a = tensor.collapse_shape %x [[0, 1], [2]] : tensor<3x1x5xf32> into tensor<3x5xf32>
  %b = tensor.insert_slice %a into %y[0, 2, 1] [3, 1, 5] [1, 1, 1] : tensor<3x5xf32> into tensor<8x8x8xf32>
  return %b : tensor<8x8x8xf32>
}

func.func @insert_of_expand(%x: tensor<3x5xf32>, %y: tensor<8x8x8xf32>) -> tensor<8x8x8xf32> {
  %a = tensor.expand_shape %x [[0, 1], [2]] output_shape [3, 1, 5] : tensor<3x5xf32> into tensor<3x1x5xf32>
  %b = tensor.insert_slice %a into %y[0, 2, 1] [3, 1, 5] [1, 1, 1] : tensor<3x1x5xf32> into tensor<8x8x8xf32>
  return %b : tensor<8x8x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.reassociative_reshape_folding
    } : !transform.any_op
    transform.yield
  }
}
