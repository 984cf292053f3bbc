// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

// One leftover iteration is inlined.
!op = !transform.any_op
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
    %t = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.unroll %t {factor = 3} : !op
    transform.yield
  }
}

// -----

// A factor of the trip count leaves no loop.
!op = !transform.any_op
func.func @f(%n: index, %s: index, %m: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %c0) -> index {
    %b = arith.addi %a, %i : index
    scf.yield %b : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.unroll %t {factor = 3} : !op
    transform.yield
  }
}

// -----

// A factor above the trip count leaves the loop.
!op = !transform.any_op
func.func @f(%n: index, %s: index, %m: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %c0) -> index {
    %b = arith.addi %a, %i : index
    scf.yield %b : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.unroll %t {factor = 8} : !op
    transform.yield
  }
}

// -----

// A size cannot be negative, so the range needs no guard.
!op = !transform.any_op
func.func @f(%n: index, %s: index, %m: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %r = scf.for %i = %c0 to %size step %s iter_args(%a = %c0) -> index {
    %b = arith.addi %a, %i : index
    scf.yield %b : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.unroll %t {factor = 2} : !op
    transform.yield
  }
}

// -----

// An affine loop.
!op = !transform.any_op
func.func @f(%n: index) -> index {
  %r = affine.for %i = 1 to 16 step 2 iter_args(%a = %n) -> index {
    %b = arith.addi %a, %i : index
    affine.yield %b : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["affine.for"]} in %root : (!op) -> !op
    transform.loop.unroll %t {factor = 3} : !op
    transform.yield
  }
}

// -----

// An affine loop that is too short.
!op = !transform.any_op
func.func @f(%n: index) -> index {
  %r = affine.for %i = 0 to 2 iter_args(%a = %n) -> index {
    %b = arith.addi %a, %i : index
    affine.yield %b : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["affine.for"]} in %root : (!op) -> !op
    // expected-error @below {{failed to unroll}}
    transform.loop.unroll %t {factor = 3} : !op
    transform.yield
  }
}

// -----

// Not a loop.
!op = !transform.any_op
func.func @f(%n: index) -> index {
  %r = affine.for %i = 0 to 2 iter_args(%a = %n) -> index {
    %b = arith.addi %a, %i : index
    affine.yield %b : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["arith.addi"]} in %root : (!op) -> !op
    // expected-error @below {{incorrect type of payload}}
    transform.loop.unroll %t {factor = 3} : !op
    transform.yield
  }
}
