// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

// Each half decides the min.
!op = !transform.any_op
!loop = !transform.op<"scf.for">
func.func @f(%n: index, %s: index, %m: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %r = scf.for %i = %c0 to %size step %s iter_args(%a = %c0) -> index {
    %k = affine.min affine_map<(d0)[s0, s1] -> (s0, s1 - d0)>(%i)[%s, %size]
    %b = arith.addi %a, %k : index
    scf.yield %b : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !loop
    %main, %rest = transform.loop.peel %t : (!loop) -> (!op, !op)
    transform.yield
  }
}

// -----

// The first iteration.
!op = !transform.any_op
!loop = !transform.op<"scf.for">
func.func @f(%n: index, %s: index, %m: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c13 = arith.constant 13 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %r = scf.for %i = %c0 to %c13 step %c2 iter_args(%a = %c0) -> index {
    %b = arith.addi %a, %i : index
    scf.yield %b : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !loop
    %main, %rest = transform.loop.peel %t {peel_front = true} : (!loop) -> (!op, !op)
    transform.yield
  }
}

// -----

// Nothing is partial.
!op = !transform.any_op
!loop = !transform.op<"scf.for">
func.func @f(%n: index, %s: index, %m: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c12 = arith.constant 12 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %r = scf.for %i = %c0 to %c12 step %c2 iter_args(%a = %c0) -> index {
    %b = arith.addi %a, %i : index
    scf.yield %b : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !loop
    // expected-error @below {{failed to peel the last iteration}}
    %main, %rest = transform.loop.peel %t : (!loop) -> (!op, !op)
    transform.yield
  }
}
