// RUN: transformd opt --transform-interpreter
func.func @slice_of_expansion(%x: tensor<6x8xf32>, %t: tensor<1x1x6x8xf32>, %n: index) -> tensor<?x3xf32> {
  %a = tensor.insert_slice %x into %t[0, 0, 0, 0] [1, 1, 6, 8] [1, 1, 1, 1] : tensor<6x8xf32> into tensor<1x1x6x8xf32>
  %b = tensor.extract_slice %a[0, 0, 1, 2] [1, 1, %n, 3] [1, 1, 1, 1] : tensor<1x1x6x8xf32> to tensor<?x3xf32>
  return %b : tensor<?x3xf32>
}

func.func @expansion_of_slice(%x: tensor<7x1x9x9xf32>, %t: tensor<1x6x8xf32>) -> tensor<1x6x8xf32> {
  %a = tensor.extract_slice %x[3, 0, 1, 1] [1, 1, 6, 8] [1, 1, 1, 1] : tensor<7x1x9x9xf32> to tensor<6x8xf32>
  %b = tensor.insert_slice %a into %t[0, 0, 0] [1, 6, 8] [1, 1, 1] : tensor<6x8xf32> into tensor<1x6x8xf32>
  return %b : tensor<1x6x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.drop_redundant_insert_slice_rank_expansion
    } : !transform.any_op
    transform.yield
  }
}
