// status: failed
// The DLTI tile size was written in quotes.
module attributes {hw.info = #dlti.map<"tile" = "8">} {
  func.func @mm(%a: tensor<12x6xf32>, %b: tensor<6x10xf32>, %c: tensor<12x10xf32>) -> tensor<12x10xf32> {
    %r = linalg.matmul ins(%a, %b : tensor<12x6xf32>, tensor<6x10xf32>) outs(%c : tensor<12x10xf32>) -> tensor<12x10xf32>
    return %r : tensor<12x10xf32>
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %v = transform.dlti.query ["tile"] at %op : (!transform.any_op) -> !transform.any_param
    %t:2 = transform.structured.tile_using_for %op tile_sizes [%v] : (!transform.any_op, !transform.any_param) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
