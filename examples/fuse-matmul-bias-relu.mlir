// Teaches fusion: tile the last op of a chain, and pull its producers into the same loop, so that
// each block of the result is finished while it is still in cache. The reduction is tiled last,
// inside the block: the fill must stay outside that loop, or it would reset the sum each time.
//
//   transformd run examples/fuse-matmul-bias-relu.mlir

#each = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>

func.func @layer(%x: tensor<50x96xf32>, %weights: tensor<96x64xf32>, %bias: tensor<64xf32>)
    -> tensor<50x64xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<50x64xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<50x64xf32>) -> tensor<50x64xf32>
  %product = linalg.matmul ins(%x, %weights : tensor<50x96xf32>, tensor<96x64xf32>)
                           outs(%zeros : tensor<50x64xf32>) -> tensor<50x64xf32>
  %biased = linalg.elementwise kind=#linalg.elementwise_kind<add> indexing_maps = [#each, #column, #each]
      ins(%product, %bias : tensor<50x64xf32>, tensor<64xf32>)
      outs(%empty : tensor<50x64xf32>) -> tensor<50x64xf32>
  %relu = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel", "parallel"]}
      ins(%biased : tensor<50x64xf32>) outs(%empty : tensor<50x64xf32>) {
  ^bb0(%in: f32, %out: f32):
    %clamped = arith.maximumf %in, %zero : f32
    linalg.yield %clamped : f32
  } -> tensor<50x64xf32>
  return %relu : tensor<50x64xf32>
}

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %bias = transform.structured.match ops{["linalg.elementwise"]} in %root : (!op) -> !op
    %relu = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op

    // Blocks of 16 by 32, in parallel. 16 does not divide 50, so the last row of blocks is partial.
    %relu_block, %blocks = transform.structured.tile_using_forall %relu tile_sizes [16, 32] : (!op) -> (!op, !op)

    // Producers go in from last to first: each must already have a user inside the loop.
    %bias_block, %blocks1 = transform.structured.fuse_into_containing_op %bias into %blocks : (!op, !op) -> (!op, !op)
    %matmul_block, %blocks2 = transform.structured.fuse_into_containing_op %matmul into %blocks1 : (!op, !op) -> (!op, !op)
    %fill_block, %blocks3 = transform.structured.fuse_into_containing_op %fill into %blocks2 : (!op, !op) -> (!op, !op)

    %step, %k_loop = transform.structured.tile_using_for %matmul_block tile_sizes [0, 0, 8] : (!op) -> (!op, !op)

    // Fusion leaves the original producers behind, unused.
    %func = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %func {
      transform.apply_patterns.canonicalization
    } {apply_cse} : !op
    transform.yield
  }
}
