// transformd run fuse.mlir --check on
func.func @running_exp(%x: tensor<30x16xf32>) -> tensor<30x16xf32> {
  %empty = tensor.empty() : tensor<30x16xf32>
  %sums = scan.cumsum %x along 1 into %empty : tensor<30x16xf32>
  %exp = linalg.exp ins(%sums : tensor<30x16xf32>) outs(%empty : tensor<30x16xf32>) -> tensor<30x16xf32>
  return %exp : tensor<30x16xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %sums = transform.structured.match ops{["scan.cumsum"]} in %root : (!transform.any_op) -> !transform.any_op
    %exp = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %rows = transform.structured.tile_using_forall %exp tile_sizes [8, 0]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %fused, %loop = transform.structured.fuse_into_containing_op %sums into %rows
      : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    %row, %inner = transform.structured.tile_using_for %fused tile_sizes [1, 0]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
