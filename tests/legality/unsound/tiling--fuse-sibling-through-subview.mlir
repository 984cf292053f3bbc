// Two loops over 2^20 elements are fused; the second reads ahead through a subview.
// status: mismatch
!op = !transform.any_op

func.func @f(%x: memref<1048576xf32>, %t: memref<1048577xf32>, %y: memref<1048576xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1048576 : index
  scf.for %i = %c0 to %n step %c1 {
    %v = memref.load %x[%i] : memref<1048576xf32>
    memref.store %v, %t[%i] : memref<1048577xf32>
  }
  scf.for %i = %c0 to %n step %c1 {
    %next = arith.addi %i, %c1 : index
    %w = memref.subview %t[%next] [1] [1] : memref<1048577xf32> to memref<1xf32, strided<[1], offset: ?>>
    %v = memref.load %w[%c0] : memref<1xf32, strided<[1], offset: ?>>
    memref.store %v, %y[%i] : memref<1048576xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %l = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %a, %b = transform.split_handle %l : (!op) -> (!op, !op)
    %f = transform.loop.fuse_sibling %a into %b : (!op, !op) -> !op
    transform.yield
  }
}
