// A while loop forwards one scf.if result in two positions: its body must see the then value in both.
// status: ok
// right value: 39
func.func @main() -> i32 {
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %k3 = arith.constant 3 : i32
  %k20 = arith.constant 20 : i32
  %k500 = arith.constant 500 : i32
  %r:3 = scf.while (%n = %k1, %sum = %k0) : (i32, i32) -> (i32, i32, i32) {
    %go = arith.cmpi slt, %n, %k20 : i32
    %v = scf.if %go -> i32 {
      %t = arith.muli %n, %k3 : i32
      scf.yield %t : i32
    } else {
      scf.yield %k500 : i32
    }
    scf.condition(%go) %sum, %v, %v : i32, i32, i32
  } do {
  ^bb0(%s: i32, %next: i32, %term: i32):
    %s2 = arith.addi %s, %term : i32
    scf.yield %next, %s2 : i32, i32
  }
  return %r#0 : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.canonicalization
    } : !transform.any_op
    transform.yield
  }
}
