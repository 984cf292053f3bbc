// Dynamic tile loops are coalesced.
// status: ok
!op = !transform.any_op

func.func @f(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %t, %lt:2 = transform.structured.tile_using_for %g tile_sizes [4, 4, 0] : (!op) -> (!op, !op, !op)
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_licm to %lt#0 : !op
    %c = transform.loop.coalesce %lt#0 : (!op) -> !op
    transform.yield
  }
}
