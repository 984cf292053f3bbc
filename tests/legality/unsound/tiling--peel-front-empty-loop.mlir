// status: ok
// peel_front on a dynamic loop that runs zero times executes one iteration.
// shapes: 1 1
!op = !transform.any_op
!loop = !transform.op<"scf.for">

func.func @f(%a: memref<?xf32>, %o: memref<1xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %len = memref.dim %a, %c0 : memref<?xf32>
  %n = arith.subi %len, %c1 : index
  scf.for %i = %c0 to %n step %c1 {
    %v = memref.load %a[%i] : memref<?xf32>
    memref.store %v, %o[%c0] : memref<1xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %l = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !loop
    %a, %b = transform.loop.peel %l {peel_front = true} : (!loop) -> (!op, !op)
    transform.yield
  }
}
