// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

// Jamming.
!op = !transform.any_op
func.func @f(%m: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %m[%i, %j] : memref<?x?xf32>
      %w = arith.mulf %v, %v : f32
      memref.store %w, %m[%i, %j] : memref<?x?xf32>
    }
  } {outer}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match attributes {outer} in %root : (!op) -> !op
    transform.loop.unroll_and_jam %t {factor = 2} : !op
    transform.yield
  }
}

// -----

// Jamming an affine nest leaves a remainder.
!op = !transform.any_op
func.func @f(%m: memref<5x3xf32>, %x: f32) {
  affine.for %i = 0 to 5 {
    affine.for %j = 0 to 3 {
      affine.store %x, %m[%i, %j] : memref<5x3xf32>
    }
  } {outer}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match attributes {outer} in %root : (!op) -> !op
    transform.loop.unroll_and_jam %t {factor = 2} : !op
    transform.yield
  }
}

// -----

// A triangle cannot be jammed.
!op = !transform.any_op
func.func @f(%m: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %i step %c1 {
      %v = memref.load %m[%i, %j] : memref<?x?xf32>
      %w = arith.mulf %v, %v : f32
      memref.store %w, %m[%i, %j] : memref<?x?xf32>
    }
  } {outer}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match attributes {outer} in %root : (!op) -> !op
    // expected-error @below {{failed to unroll and jam}}
    transform.loop.unroll_and_jam %t {factor = 2} : !op
    transform.yield
  }
}

// -----

// Coalescing.
!op = !transform.any_op
func.func @f(%m: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c1 to %c8 step %c3 {
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %m[%i, %j] : memref<?x?xf32>
      %w = arith.mulf %v, %v : f32
      memref.store %w, %m[%i, %j] : memref<?x?xf32>
    }
  } {outer}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match attributes {outer} in %root : (!op) -> !op
    %new = transform.loop.coalesce %t : (!op) -> !op
    transform.yield
  }
}

// -----

// Coalescing an affine nest.
!op = !transform.any_op
func.func @f(%m: memref<5x3xf32>, %x: f32) {
  affine.for %i = 0 to 5 {
    affine.for %j = 0 to 3 {
      affine.store %x, %m[%i, %j] : memref<5x3xf32>
    }
  } {outer}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match attributes {outer} in %root : (!op) -> !op
    %new = transform.loop.coalesce %t : (!op) -> !op
    transform.yield
  }
}

// -----

// A triangle cannot be coalesced.
!op = !transform.any_op
func.func @f(%m: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %i step %c1 {
      %v = memref.load %m[%i, %j] : memref<?x?xf32>
      %w = arith.mulf %v, %v : f32
      memref.store %w, %m[%i, %j] : memref<?x?xf32>
    }
  } {outer}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match attributes {outer} in %root : (!op) -> !op
    // expected-error @below {{failed to coalesce}}
    %new = transform.loop.coalesce %t : (!op) -> !op
    transform.yield
  }
}

// -----

// Outlining, inner loop first.
!op = !transform.any_op
func.func @f(%m: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %m[%i, %j] : memref<?x?xf32>
      %w = arith.mulf %v, %v : f32
      memref.store %w, %m[%i, %j] : memref<?x?xf32>
    }
  } {outer}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %f, %call = transform.loop.outline %t {func_name = "part"} : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Promoting.
!op = !transform.any_op
func.func @f(%m: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %c1 step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %v = memref.load %m[%i, %j] : memref<?x?xf32>
      %w = arith.mulf %v, %v : f32
      memref.store %w, %m[%i, %j] : memref<?x?xf32>
    }
  } {outer}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.promote_if_one_iteration %t : !op
    transform.yield
  }
}
