// status: ok
// A ten-iteration loop is unrolled by a billion to mean all the way.
func.func @count() -> i32 {
  %lb = arith.constant 0 : index
  %ub = arith.constant 10 : index
  %st = arith.constant 1 : index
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
  %r = call @count() : () -> i32
  return %r : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    transform.loop.unroll %op {factor = 1000000000} : !transform.op<"scf.for">
    transform.yield
  }
}
