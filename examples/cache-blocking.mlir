// One schedule for many machines: the tile sizes are computed from the target's L1 cache and
// vector width. The module describes a default machine, and a request's `target` overrides it.
!op = !transform.any_op
!int = !transform.param<i64>

module attributes {dlti.map = #dlti.map<"CPU" = #dlti.map<
    "vector_width_in_bits" = 128, "cache" = #dlti.map<"L1" = #dlti.map<"size_in_bytes" = 16384>>>>} {
  func.func @matmul(%a: tensor<250x48xf32>, %b: tensor<48x120xf32>, %c: tensor<250x120xf32>) -> tensor<250x120xf32> {
    %0 = linalg.matmul ins(%a, %b : tensor<250x48xf32>, tensor<48x120xf32>)
                       outs(%c : tensor<250x120xf32>) -> tensor<250x120xf32>
    return %0 : tensor<250x120xf32>
  }
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %cache = transform.dlti.query ["CPU", "cache", "L1", "size_in_bytes"] at %matmul : (!op) -> !int
    %width = transform.dlti.query ["CPU", "vector_width_in_bits"] at %matmul : (!op) -> !int
    // A tile is four vectors wide, and has as many rows m as fit: 48m + 48n + mn floats.
    %m, %n = transform.smt.constrain_params(%cache, %width) : (!int, !int) -> (!int, !int) {
    ^bb0(%bytes: !smt.int, %bits: !smt.int):
      %c0 = smt.int.constant 0
      %c4 = smt.int.constant 4
      %c8 = smt.int.constant 8
      %depth = smt.int.constant 48
      %floats = smt.int.div %bytes, %c4
      %columns = smt.int.div %bits, %c8
      %panel = smt.int.mul %depth, %columns
      %room = smt.int.sub %floats, %panel
      %row = smt.int.add %depth, %columns
      %rows = smt.int.div %room, %row
      %fits = smt.int.cmp gt %rows, %c0
      smt.assert %fits
      smt.yield %rows, %columns : !smt.int, !smt.int
    }
    %tiled, %loops:2 = transform.structured.tile_using_for %matmul tile_sizes [%m, %n]
      : (!op, !int, !int) -> (!op, !op, !op)
    transform.yield
  }
}
