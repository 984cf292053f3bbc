// RUN: transformd opt --transform-interpreter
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
      transform.apply_patterns.linalg.fold_pack_unpack_into_empty
    } : !transform.any_op
    transform.yield
  }
}
