// A pad grows an axis that the following pack does not tile, and is folded into it.
// status: ok
func.func @f(%x: tensor<5x3xi32>, %o: tensor<2x4x4xi32>) -> tensor<2x4x4xi32> {
  %k7 = arith.constant 7 : i32
  %p = tensor.pad %x low[0, 0] high[3, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %k7 : i32
  } : tensor<5x3xi32> to tensor<8x4xi32>
  %r = linalg.pack %p inner_dims_pos = [0] inner_tiles = [4] into %o : tensor<8x4xi32> -> tensor<2x4x4xi32>
  return %r : tensor<2x4x4xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.fold_into_pack_and_unpack
    } : !transform.any_op
    transform.yield
  }
}
