// Two loops are coalesced, and the inner one yields its own counter.
// status: ok
// right value: 4
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c50 = arith.constant 50 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %c50) -> index {
    %s = scf.for %j = %c0 to %c5 step %c1 iter_args(%b = %a) -> index {
      scf.yield %j : index
    }
    scf.yield %s : index
  } {outer}
  %o = arith.index_cast %r : index to i32
  return %o : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %all = transform.structured.match ops{["scf.for"]} attributes {outer} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    %c = transform.loop.coalesce %all : (!transform.op<"scf.for">) -> !transform.op<"scf.for">
    transform.yield
  }
}
