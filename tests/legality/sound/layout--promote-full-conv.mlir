// A convolution's tiles are promoted to full-size buffers.
// status: ok
!op = !transform.any_op

func.func @f(%x: memref<34xf32>, %w: memref<3xf32>, %o: memref<32xf32>) {
 linalg.conv_1d ins(%x, %w : memref<34xf32>, memref<3xf32>) outs(%o : memref<32xf32>)
 return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.conv_1d"]} in %root : (!op) -> !op
    %t, %lt:1 = transform.structured.tile_using_for %g tile_sizes [5] : (!op) -> (!op, !op)
    %p = transform.structured.promote %t {use_full_tiles_by_default} : (!op) -> !op
    transform.yield
  }
}
