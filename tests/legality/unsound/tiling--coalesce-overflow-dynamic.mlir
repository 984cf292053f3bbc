// i32 loops of 43,000 and 50,000 trips are coalesced: the product wraps, and nothing runs.
// status: unverified
// input 0: 43000
!op = !transform.any_op

func.func @f(%size: memref<1xi32>, %ran: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %lo = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %m = arith.constant 50000 : i32
  %n = memref.load %size[%c0] : memref<1xi32>
  scf.for %i = %lo to %n step %one : i32 {
    scf.for %j = %lo to %m step %one : i32 {
      memref.store %j, %ran[%c0] : memref<1xi32>
    }
  } {outer}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %l = transform.structured.match attributes {outer} in %root : (!op) -> !op
    %c = transform.loop.coalesce %l : (!op) -> !op
    transform.yield
  }
}
