// An elementwise op that reads its loop indices is interchanged and packed.
// status: ok
func.func @f(%a: tensor<3x4xi32>, %o: tensor<3x4xi32>) -> tensor<3x4xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%a : tensor<3x4xi32>) outs(%o : tensor<3x4xi32>) {
  ^bb0(%x: i32, %s: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %h = affine.apply affine_map<(i, j) -> (i * 100 + j * 7)>(%i, %j)
    %w = arith.index_cast %h : index to i32
    %t = arith.addi %x, %w : i32
    linalg.yield %t : i32
  } -> tensor<3x4xi32>
  return %r : tensor<3x4xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %t = transform.structured.interchange %g iterator_interchange = [1, 0] : (!transform.any_op) -> !transform.any_op
    %u = transform.structured.pack %t packed_sizes = [2, 2] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
