// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

// Siblings.
!op = !transform.any_op
func.func @f(%m: memref<16xf32>, %o: memref<16xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    memref.store %x, %m[%i] : memref<16xf32>
  }
  scf.for %i = %c0 to %c8 step %c1 {
    %next = arith.addi %i, %c1 : index
    %v = memref.load %m[%i] : memref<16xf32>
    memref.store %v, %o[%i] : memref<16xf32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %a, %b = transform.split_handle %t : (!op) -> (!op, !op)
    %fused = transform.loop.fuse_sibling %a into %b : (!op, !op) -> !op
    transform.yield
  }
}

// -----

// A pipeline.
!op = !transform.any_op
!loop = !transform.op<"scf.for">
func.func @f(%m: memref<16xf32>, %o: memref<16xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %next = arith.addi %i, %c1 : index
    %v = vector.transfer_read %m[%i], %x {in_bounds = [true]} : memref<16xf32>, vector<1xf32>
    %w = arith.addf %v, %v : vector<1xf32>
    vector.transfer_write %w, %o[%i] {in_bounds = [true]} : vector<1xf32>, memref<16xf32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !loop
    %kernel = transform.loop.pipeline %t {read_latency = 2} : (!loop) -> !op
    transform.yield
  }
}

// -----

// A part that nothing else touches is hoisted.
!op = !transform.any_op
func.func @f(%t: tensor<16xf32>, %n: index) -> tensor<16xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<16xf32> {
    %x = tensor.extract_slice %a[0] [4] [1] : tensor<16xf32> to tensor<4xf32>
    %y = tensor.extract_slice %a[4] [4] [1] : tensor<16xf32> to tensor<4xf32>
    %z = arith.addf %x, %y : tensor<4xf32>
    %b = tensor.insert_slice %z into %a[0] [4] [1] : tensor<4xf32> into tensor<16xf32>
    scf.yield %b : tensor<16xf32>
  }
  return %r : tensor<16xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.hoist_loop_invariant_subsets %t : !op
    transform.yield
  }
}

// -----

// A part that another read overlaps stays.
!op = !transform.any_op
func.func @f(%t: tensor<16xf32>, %n: index) -> tensor<16xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<16xf32> {
    %x = tensor.extract_slice %a[0] [4] [1] : tensor<16xf32> to tensor<4xf32>
    %y = tensor.extract_slice %a[3] [4] [1] : tensor<16xf32> to tensor<4xf32>
    %z = arith.addf %x, %y : tensor<4xf32>
    %b = tensor.insert_slice %z into %a[0] [4] [1] : tensor<4xf32> into tensor<16xf32>
    scf.yield %b : tensor<16xf32>
  }
  return %r : tensor<16xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.hoist_loop_invariant_subsets %t : !op
    transform.yield
  }
}

// -----

// An assumed branch.
!op = !transform.any_op
func.func @f(%x: f32, %y: f32) -> f32 {
  %true = arith.constant true
  %never = arith.cmpf olt, %x, %x : f32
  %r = scf.if %never -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %y : f32
  }
  return %r : f32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %t = transform.structured.match ops{["scf.if"]} in %root : (!op) -> !op
    transform.scf.take_assumed_branch %t take_else_branch : (!op) -> ()
    transform.yield
  }
}
