// status: ok
// Front-peeling a loop whose run-time range is empty must not add an iteration.
func.func @count(%lb: index, %ub: index) -> i32 {
  %st = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %k = arith.constant 1000 : i32
  %r = scf.for %i = %lb to %ub step %st iter_args(%acc = %zero) -> i32 {
    %v = arith.index_cast %i : index to i32
    %p = arith.addi %acc, %v : i32
    %q = arith.addi %p, %k : i32
    scf.yield %q : i32
  }
  return %r : i32
}
func.func @main() -> i32 {
  %lb = arith.constant 7 : index
  %ub = arith.constant 7 : index
  %r = call @count(%lb, %ub) : (index, index) -> i32
  return %r : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    %p:2 = transform.loop.peel %op {peel_front = true} : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
