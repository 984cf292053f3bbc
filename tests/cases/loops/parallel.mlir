// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

// To loops.
!op = !transform.any_op
func.func @f(%m: memref<?x?xf32>, %n: index, %x: f32) {
  scf.forall (%i, %j) in (4, %n) {
    memref.store %x, %m[%i, %j] : memref<?x?xf32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %i, %j = transform.loop.forall_to_for %t : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// To scf.parallel, and on to loops.
!op = !transform.any_op
func.func @f(%m: memref<?x?xf32>, %n: index, %x: f32) {
  scf.forall (%i, %j) = (1, 2) to (4, %n) step (2, 3) {
    memref.store %x, %m[%i, %j] : memref<?x?xf32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %new = transform.loop.forall_to_parallel %t : (!op) -> !op
    %outer = transform.loop.parallel_for_to_nested_fors %new : (!op) -> !op
    transform.yield
  }
}

// -----

// One thread.
!op = !transform.any_op
func.func @f(%m: memref<?x?xf32>, %n: index, %x: f32) {
  scf.forall (%i, %j) in (1, 1) {
    memref.store %x, %m[%i, %j] : memref<?x?xf32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    transform.loop.promote_if_one_iteration %t : !op
    transform.yield
  }
}

// -----

// Too few results.
!op = !transform.any_op
func.func @f(%m: memref<?x?xf32>, %n: index, %x: f32) {
  // expected-note @below {{payload op}}
  scf.forall (%i, %j) in (4, %n) {
    memref.store %x, %m[%i, %j] : memref<?x?xf32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    // expected-error @below {{op expects as many results (1)}}
    %new = transform.loop.forall_to_for %t : (!op) -> !op
    transform.yield
  }
}
