// status: ok
// Canonicalization with CSE is applied to a loop rather than to a function.
func.func @scale(%buf: memref<16xi32>, %x: i32) {
  %lo = arith.constant 0 : index
  %hi = arith.constant 16 : index
  %st = arith.constant 1 : index
  %z = arith.constant 0 : i32
  scf.for %i = %lo to %hi step %st {
    %same = arith.addi %x, %z : i32
    %p = arith.muli %same, %x : i32
    %q = arith.muli %x, %x : i32
    %s = arith.addi %p, %q : i32
    memref.store %s, %buf[%i] : memref<16xi32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.canonicalization
    } {apply_cse} : !transform.any_op
    transform.yield
  }
}
