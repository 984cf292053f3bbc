// RUN: transformd opt -allow-unregistered-dialect -transform-interpreter -verify-diagnostics
// A handle follows a loop that loses an unused result.
func.func @f(%m: index, %n: index, %x: f32) -> f32 {
  // expected-remark @below {{still here}}
  %r:2 = scf.for %i = %m to %n step %m iter_args(%a = %x, %b = %x) -> (f32, f32) {
    %v:2 = "test.step"(%a) : (f32) -> (f32, f32)
    scf.yield %v#0, %v#1 : f32, f32
  }
  return %r#0 : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %func = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %loop = transform.structured.match ops{["scf.for"]} in %func : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %func {
      transform.apply_patterns.canonicalization
    } : !transform.any_op
    transform.debug.emit_remark_at %loop, "still here" : !transform.any_op
    transform.yield
  }
}
