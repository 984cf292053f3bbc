// An affine matmul is unrolled and jammed.
// status: ok
!op = !transform.any_op

func.func @f(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  linalg.matmul ins(%a, %b : memref<64x64xf32>, memref<64x64xf32>) outs(%c : memref<64x64xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %t, %lt:3 = transform.structured.tile_using_for %g tile_sizes [4, 4, 4] : (!op) -> (!op, !op, !op, !op)
    transform.loop.unroll_and_jam %lt#1 {factor = 2} : !op
    transform.yield
  }
}
