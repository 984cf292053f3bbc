// This script fails, in the way that most first scripts do. Tiling replaces the matmul, so it
// consumes the handle: the next step must go on from a handle that the tiling gave.
//
//   transformd run examples/consumed-handle.mlir
!op = !transform.any_op

func.func @matmul(%a: tensor<64x48xf32>, %b: tensor<48x64xf32>,
                  %c: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<64x48xf32>, tensor<48x64xf32>)
                     outs(%c : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root
      : (!op) -> !op
    %block, %outer:2 = transform.structured.tile_using_for %matmul
      tile_sizes [32, 32] : (!op) -> (!op, !op, !op)
    %kernel, %inner:3 = transform.structured.tile_using_for %matmul
      tile_sizes [8, 16, 20] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}
