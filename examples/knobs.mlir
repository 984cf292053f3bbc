// Knobs leave the tile sizes open. A request selects one value of each, and a sweep tries them all
// and shows which cache holds each tile.
!op = !transform.any_op
!int = !transform.param<i64>

module attributes {dlti.map = #dlti.map<"CPU" = #dlti.map<"cache" = #dlti.map<
    "L1" = #dlti.map<"size_in_bytes" = 8192>, "L2" = #dlti.map<"size_in_bytes" = 32768>>>>} {
  func.func @matmul(%a: tensor<96x64xf32>, %b: tensor<64x80xf32>, %c: tensor<96x80xf32>) -> tensor<96x80xf32> {
    %0 = linalg.matmul ins(%a, %b : tensor<96x64xf32>, tensor<64x80xf32>)
                       outs(%c : tensor<96x80xf32>) -> tensor<96x80xf32>
    return %0 : tensor<96x80xf32>
  }
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %m = transform.tune.knob<"m"> = 32 from options = [16, 32, 64, 96] -> !int
    %n = transform.tune.knob<"n"> = 32 from options = [16, 32, 80] -> !int
    %k = transform.tune.knob<"k"> = 32 from options = [16, 32, 64] -> !int
    %tiled, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [%m, %n, %k]
      : (!op, !int, !int, !int) -> (!op, !op, !op, !op)
    transform.yield
  }
}
