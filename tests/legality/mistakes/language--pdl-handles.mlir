// status: ok
// Every handle is typed !pdl.operation.
func.func @mm(%a: tensor<12x6xf32>, %b: tensor<6x10xf32>, %c: tensor<12x10xf32>) -> tensor<12x10xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<12x6xf32>, tensor<6x10xf32>) outs(%c : tensor<12x10xf32>) -> tensor<12x10xf32>
  return %r : tensor<12x10xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !pdl.operation {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!pdl.operation) -> !pdl.operation
    %t:3 = transform.structured.tile_using_for %op tile_sizes [4, 5] : (!pdl.operation) -> (!pdl.operation, !pdl.operation, !pdl.operation)
    transform.yield
  }
}
