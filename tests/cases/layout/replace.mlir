// RUN: transformd opt -transform-interpreter -split-input-file

!op = !transform.any_op
func.func @old() {
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %new = transform.structured.replace %op {
      builtin.module {}
    } : (!op) -> !op
    transform.yield
  }
}
