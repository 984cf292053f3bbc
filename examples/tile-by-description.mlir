// The module describes its hardware with DLTI. This script finds the matmul, asks that description
// for a tile size, tiles by the answer, and cleans up.
//
//   transformd run examples/tile-by-description.mlir --trace
!op = !transform.any_op
!size = !transform.param<i64>

module attributes {dlti.map = #dlti.map<"CPU" = #dlti.map<
    "tile" = 32, "L1_cache_size_in_bytes" = 32768>>} {
  func.func @matmul(%a: tensor<112x64xf32>, %b: tensor<64x144xf32>,
                    %c: tensor<112x144xf32>) -> tensor<112x144xf32> {
    %0 = linalg.matmul ins(%a, %b : tensor<112x64xf32>, tensor<64x144xf32>)
                       outs(%c : tensor<112x144xf32>) -> tensor<112x144xf32>
    return %0 : tensor<112x144xf32>
  }
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root
      : (!op) -> !op
    %size = transform.dlti.query ["CPU", "tile"] at %matmul : (!op) -> !size

    // A size for each dimension: rows, columns, and the sum. 0 leaves one whole.
    %tile, %rows, %columns = transform.structured.tile_using_for %matmul
      tile_sizes [%size, %size, 0] : (!op, !size, !size) -> (!op, !op, !op)

    %func = transform.get_parent_op %rows : (!op) -> !op
    transform.apply_patterns to %func {
      transform.apply_patterns.canonicalization
    } {apply_cse} : !op
    transform.yield
  }
}
