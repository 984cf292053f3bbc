// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics
// REFERENCE: differs, it miscompiles or hangs on each of these

// The remainder may not start below the lower bound.
!op = !transform.any_op
!loop = !transform.op<"scf.for">
func.func @f(%n: index, %s: index, %m: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %r = scf.for %i = %c0 to %n step %c4 iter_args(%a = %c0) -> index {
    %b = arith.addi %a, %i : index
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

// The first iteration runs only if the loop did.
!op = !transform.any_op
!loop = !transform.op<"scf.for">
func.func @f(%n: index, %s: index, %m: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %r = scf.for %i = %c0 to %size step %c4 iter_args(%a = %c0) -> index {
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

// A billion means all the way.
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
    transform.loop.unroll %t {factor = 1000000000} : !op
    transform.yield
  }
}

// -----

// The init of a jammed sum counts once.
!op = !transform.any_op
func.func @f(%n: index) -> index {
  %r = affine.for %i = 0 to 4 iter_args(%a = %n) -> index {
    %b = arith.addi %a, %i : index
    affine.yield %b : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["affine.for"]} in %root : (!op) -> !op
    transform.loop.unroll_and_jam %t {factor = 2} : !op
    transform.yield
  }
}

// -----

// That branch is never taken.
!op = !transform.any_op
func.func @f(%x: f32, %y: f32) -> f32 {
  %true = arith.constant true
  %never = arith.cmpf olt, %x, %x : f32
  // expected-note @below {{when applied to this op}}
  %r = scf.if %true -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %y : f32
  }
  return %r : f32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.if"]} in %root : (!op) -> !op
    // expected-error @below {{failed to apply}}
    transform.scf.take_assumed_branch %t take_else_branch : (!op) -> ()
    transform.yield
  }
}

// -----

// The name is taken.
!op = !transform.any_op
func.func @f(%n: index, %s: index, %m: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  %r = scf.for %i = %c0 to %n step %s iter_args(%a = %c0) -> index {
    %b = arith.addi %a, %i : index
    scf.yield %b : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %f, %call = transform.loop.outline %t {func_name = "f"} : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// The transposition and the casts come back.
!op = !transform.any_op
func.func @f(%a: tensor<3x2xi8>, %b: tensor<3x4xi8>, %c: tensor<2x4xi32>) -> tensor<2x4xi32> {
  %r = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>,
      affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : tensor<3x2xi8>, tensor<3x4xi8>)
      outs(%c : tensor<2x4xi32>) -> tensor<2x4xi32>
  return %r : tensor<2x4xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match interface {LinalgOp} in %root : (!op) -> !op
    %new = transform.structured.generalize %t : (!op) -> !op
    %named = transform.structured.specialize %new : (!op) -> !op
    transform.yield
  }
}
