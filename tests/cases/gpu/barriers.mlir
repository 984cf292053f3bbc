// RUN: transformd opt -transform-interpreter
func.func @arguments_may_overlap(%a: memref<64xf32>, %b: memref<64xf32>, %x: f32, %n: index, %go: i1) {
  %c1 = arith.constant 1 : index
  %p = memref.alloc() : memref<64xf32>
  %q = memref.alloc() : memref<64xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    gpu.barrier
    memref.store %x, %a[%tx] : memref<64xf32>
    gpu.barrier
    memref.store %x, %b[%tx] : memref<64xf32>
    gpu.barrier
    gpu.terminator
  }
  return
}
func.func @marked_apart(%a: memref<64xf32> {llvm.noalias}, %b: memref<64xf32> {llvm.noalias}, %x: f32, %n: index, %go: i1) {
  %c1 = arith.constant 1 : index
  %p = memref.alloc() : memref<64xf32>
  %q = memref.alloc() : memref<64xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    memref.store %x, %a[%tx] : memref<64xf32>
    gpu.barrier
    memref.store %x, %b[%tx] : memref<64xf32>
    gpu.terminator
  }
  return
}
func.func @one_of_two_is_enough(%a: memref<64xf32>, %b: memref<64xf32>, %x: f32, %n: index, %go: i1) {
  %c1 = arith.constant 1 : index
  %p = memref.alloc() : memref<64xf32>
  %q = memref.alloc() : memref<64xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    memref.store %x, %p[%tx] : memref<64xf32>
    gpu.barrier
    memref.store %x, %q[%tx] : memref<64xf32>
    gpu.barrier
    memref.store %x, %p[%tx] : memref<64xf32>
    gpu.terminator
  }
  return
}
func.func @around_a_loop(%a: memref<64xf32>, %b: memref<64xf32>, %x: f32, %n: index, %go: i1) {
  %c1 = arith.constant 1 : index
  %p = memref.alloc() : memref<64xf32>
  %q = memref.alloc() : memref<64xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    scf.for %i = %c1 to %n step %c1 {
      memref.store %x, %p[%tx] : memref<64xf32>
      gpu.barrier
      memref.store %x, %q[%tx] : memref<64xf32>
      gpu.barrier
    }
    gpu.terminator
  }
  return
}
func.func @in_a_branch(%a: memref<64xf32>, %b: memref<64xf32>, %x: f32, %n: index, %go: i1) {
  %c1 = arith.constant 1 : index
  %p = memref.alloc() : memref<64xf32>
  %q = memref.alloc() : memref<64xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    memref.store %x, %p[%tx] : memref<64xf32>
    gpu.barrier
    scf.if %go {
      gpu.barrier
      memref.store %x, %q[%tx] : memref<64xf32>
    }
    gpu.barrier
    memref.store %x, %p[%tx] : memref<64xf32>
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op { transform.apply_patterns.gpu.eliminate_barriers } : !transform.any_op
    transform.yield
  }
}
