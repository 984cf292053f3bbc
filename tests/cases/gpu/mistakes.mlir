// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics
// REFERENCE: differs, a note points at the loop
func.func @f(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // expected-note @below {{the loop}}
    scf.forall (%i0) in (9) {
      memref.store %x, %m[%i0, %c1] : memref<64x64xf32>
    } {mapping = [#gpu.thread<x>]}
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["gpu.launch"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{9 overflows the number of available resources 8}}
    transform.gpu.map_nested_forall_to_threads %op block_dims = [8, 1, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
func.func @f(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // expected-note @below {{the loop}}
    scf.forall (%i0) in (9) {
      memref.store %x, %m[%i0, %c1] : memref<64x64xf32>
    } {mapping = [#gpu.thread<x>]}
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["gpu.launch"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{fewer GPU threads than loop iterations}}
    transform.gpu.map_nested_forall_to_threads %op block_dims = [8, 2, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
func.func @f(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // expected-note @below {{the loop}}
    scf.forall (%i0) in (1) {
      memref.store %x, %m[%i0, %c1] : memref<64x64xf32>
    } {mapping = [#gpu.warp<x>]}
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["gpu.launch"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{must be a multiple of 32}}
    transform.gpu.map_nested_forall_to_threads %op block_dims = [48, 1, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
func.func @f(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // expected-note @below {{the loop}}
    scf.forall (%i0) in (2) {
      memref.store %x, %m[%i0, %c1] : memref<64x64xf32>
    } {mapping = [#gpu.block<x>]}
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["gpu.launch"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{of kind 'thread' or 'warp'}}
    transform.gpu.map_nested_forall_to_threads %op block_dims = [8, 1, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
func.func @f(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // expected-note @below {{the loop}}
    scf.forall (%i0, %i1) in (2, 2) {
      memref.store %x, %m[%i0, %i1] : memref<64x64xf32>
    } {mapping = [#gpu.thread<x>, #gpu.warp<y>]}
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["gpu.launch"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{cannot mix different mapping types}}
    transform.gpu.map_nested_forall_to_threads %op block_dims = [8, 1, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
func.func @f(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // expected-note @below {{the loop}}
    scf.forall (%i0, %i1) in (2, 2) {
      memref.store %x, %m[%i0, %i1] : memref<64x64xf32>
    } {mapping = [#gpu.thread<x>, #gpu.thread<x>]}
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["gpu.launch"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{duplicate attribute}}
    transform.gpu.map_nested_forall_to_threads %op block_dims = [8, 1, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
func.func @f(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // expected-note @below {{the loop}}
    scf.forall (%i0, %i1) in (2, 2) {
      memref.store %x, %m[%i0, %i1] : memref<64x64xf32>
    } {mapping = [#gpu.thread<x>, #gpu.thread<linear_dim_0>]}
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["gpu.launch"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{cannot mix linear and non-linear}}
    transform.gpu.map_nested_forall_to_threads %op block_dims = [8, 1, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
func.func @f(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // expected-note @below {{the loop}}
    scf.forall (%i0) in (2) {
      memref.store %x, %m[%i0, %c1] : memref<64x64xf32>
    } {mapping = [#gpu.thread<x>, #gpu.mask<3>]}
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["gpu.launch"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{only available in linear mapping mode}}
    transform.gpu.map_nested_forall_to_threads %op block_dims = [8, 1, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
func.func @f(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // expected-note @below {{the loop}}
    scf.forall (%i0) in (2) {
      memref.store %x, %m[%i0, %c1] : memref<64x64xf32>
    } {mapping = [#gpu.thread<linear_dim_0>, #gpu.mask<3>]}
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["gpu.launch"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{mask representation too short}}
    transform.gpu.map_nested_forall_to_threads %op block_dims = [128, 1, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
func.func @f(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["gpu.launch"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{requires size-3 thread mapping}}
    transform.gpu.map_nested_forall_to_threads %op block_dims = [8] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
func.func @f(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["gpu.launch"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{`warp_size` must be positive}}
    transform.gpu.map_nested_forall_to_threads %op block_dims = [8, 1, 1] warp_size = 0 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
func.func @f(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  scf.forall (%i0, %i1) in (2, 70000) {
    memref.store %x, %m[%i0, %i1] : memref<64x64xf32>
  } {mapping = [#gpu.block<x>, #gpu.block<y>]}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{larger than the limits}}
    transform.gpu.map_forall_to_blocks %op generate_gpu_launch : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
