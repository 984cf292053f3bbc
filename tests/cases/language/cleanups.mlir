// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

!op = !transform.any_op
func.func private @unused()
func.func @f(%n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %n step %n {
    %same = arith.addi %n, %c0 : index
    %a = arith.muli %same, %n : index
    %b = arith.muli %same, %n : index
    %dead = arith.subi %a, %i : index
    memref.store %a, %m[%b] : memref<?xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_cse to %f : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func private @unused()
func.func @f(%n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %n step %n {
    %same = arith.addi %n, %c0 : index
    %a = arith.muli %same, %n : index
    %b = arith.muli %same, %n : index
    %dead = arith.subi %a, %i : index
    memref.store %a, %m[%b] : memref<?xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_dce to %f : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func private @unused()
func.func @f(%n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %n step %n {
    %same = arith.addi %n, %c0 : index
    %a = arith.muli %same, %n : index
    %b = arith.muli %same, %n : index
    %dead = arith.subi %a, %i : index
    memref.store %a, %m[%b] : memref<?xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loop = transform.structured.match interface{LoopLikeInterface} in %root : (!op) -> !op
    transform.apply_licm to %loop : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
// expected-note @below {{when applied to this op}}
func.func private @unused()
// expected-note @below {{when applied to this op}}
func.func @f(%n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %n step %n {
    %same = arith.addi %n, %c0 : index
    %a = arith.muli %same, %n : index
    %b = arith.muli %same, %n : index
    %dead = arith.subi %a, %i : index
    memref.store %a, %m[%b] : memref<?xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{transform applied to the wrong op kind}}
    transform.apply_licm to %f : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func private @unused()
func.func @f(%n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %n step %n {
    %same = arith.addi %n, %c0 : index
    %a = arith.muli %same, %n : index
    %b = arith.muli %same, %n : index
    %dead = arith.subi %a, %i : index
    memref.store %a, %m[%b] : memref<?xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.canonicalization
    } {apply_cse} : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func private @unused()
// expected-error @below {{greedy pattern application failed}}
func.func @f(%n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %n step %n {
    %same = arith.addi %n, %c0 : index
    %a = arith.muli %same, %n : index
    %b = arith.muli %same, %n : index
    %dead = arith.subi %a, %i : index
    memref.store %a, %m[%b] : memref<?xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
    } {max_iterations = 1} : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
!int = !transform.param<i64>
func.func private @unused()
func.func @f(%n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %n step %n {
    %same = arith.addi %n, %c0 : index
    %a = arith.muli %same, %n : index
    %b = arith.muli %same, %n : index
    %dead = arith.subi %a, %i : index
    memref.store %a, %m[%b] : memref<?xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %rounds = transform.param.constant 5 -> !int
    // expected-error @below {{custom op 'transform.apply_registered_pass' number of operands and types do not match: got 2 operands and 1 types}}
    %g = transform.apply_registered_pass "canonicalize" with options = {"top-down" = false, "max-iterations" = %rounds} to %f : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func private @unused()
func.func @f(%n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %n step %n {
    %same = arith.addi %n, %c0 : index
    %a = arith.muli %same, %n : index
    %b = arith.muli %same, %n : index
    %dead = arith.subi %a, %i : index
    memref.store %a, %m[%b] : memref<?xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %g = transform.apply_registered_pass "loop-invariant-code-motion" to %f : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func private @unused()
func.func @f(%n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %n step %n {
    %same = arith.addi %n, %c0 : index
    %a = arith.muli %same, %n : index
    %b = arith.muli %same, %n : index
    %dead = arith.subi %a, %i : index
    memref.store %a, %m[%b] : memref<?xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{unknown pass or pass pipeline: canonicalise}}
    %g = transform.apply_registered_pass "canonicalise" to %f : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
// expected-error @below {{'func.func' op  was scheduled to run under SymbolDCE, but does not define a symbol table}}
// expected-note @below {{target op}}
func.func private @unused()
func.func @f(%n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %n step %n {
    %same = arith.addi %n, %c0 : index
    %a = arith.muli %same, %n : index
    %b = arith.muli %same, %n : index
    %dead = arith.subi %a, %i : index
    memref.store %a, %m[%b] : memref<?xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{pass pipeline failed}}
    %g = transform.apply_registered_pass "symbol-dce" to %f : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func private @unused()
func.func @f(%n: index, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  // expected-error @below {{'scf.for' op trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'}}
  // expected-note @below {{target op}}
  scf.for %i = %c0 to %n step %n {
    %same = arith.addi %n, %c0 : index
    %a = arith.muli %same, %n : index
    %b = arith.muli %same, %n : index
    %dead = arith.subi %a, %i : index
    memref.store %a, %m[%b] : memref<?xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    // expected-error @below {{pass pipeline failed}}
    %g = transform.apply_registered_pass "cse" to %loop : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
module @kernels {
  func.func private @unused()
  func.func @f(%n: index, %m: memref<?xindex>) {
    %c0 = arith.constant 0 : index
    scf.for %i = %c0 to %n step %n {
      %same = arith.addi %n, %c0 : index
      %a = arith.muli %same, %n : index
      %b = arith.muli %same, %n : index
      %dead = arith.subi %a, %i : index
      memref.store %a, %m[%b] : memref<?xindex>
    }
    return
  }
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %kernels = transform.structured.match attributes {sym_name = "kernels"} in %root : (!op) -> !op
    %g = transform.apply_registered_pass "symbol-dce" to %kernels : (!op) -> !op
    transform.yield
  }
}
