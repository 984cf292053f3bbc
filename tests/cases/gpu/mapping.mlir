// RUN: transformd opt -transform-interpreter -split-input-file
func.func @threads(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.forall (%i0, %i1) in (3, 50) {
      memref.store %x, %m[%i0, %i1] : memref<64x64xf32>
    } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
    scf.forall (%i0, %i1) in (1, 2) {
      memref.store %x, %m[%i0, %i1] : memref<64x64xf32>
    } {mapping = [#gpu.warp<x>, #gpu.warp<y>]}
    scf.forall (%i0, %i1) in (5, 6) {
      memref.store %x, %m[%i0, %i1] : memref<64x64xf32>
    } {mapping = [#gpu.thread<linear_dim_1>, #gpu.thread<linear_dim_0>]}
    scf.forall (%i0) in (1) {
      memref.store %x, %m[%i0, %c1] : memref<64x64xf32>
    } {mapping = [#gpu.warpgroup<linear_dim_0>]}
    scf.forall (%i0, %i1) in (2, 3) {
      memref.store %x, %m[%i0, %i1] : memref<64x64xf32>
    } {mapping = [#gpu.lane<linear_dim_0>, #gpu.lane<linear_dim_1>]}
    scf.forall (%i0) in (3) {
      memref.store %x, %m[%i0, %c1] : memref<64x64xf32>
    } {mapping = [#gpu.warp<linear_dim_0>, #gpu.mask<0x29>]}
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["gpu.launch"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.gpu.map_nested_forall_to_threads %op block_dims = [64, 3, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
func.func @narrow_warps(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.forall (%i0) in (4) {
      memref.store %x, %m[%i0, %c1] : memref<64x64xf32>
    } {mapping = [#gpu.warp<x>]}
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["gpu.launch"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.gpu.map_nested_forall_to_threads %op block_dims = [64, 1, 1] sync_after_distribute = false warp_size = 16 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
func.func @new_launch(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  scf.forall (%i0, %i1) in (5, 6) {
    memref.store %x, %m[%i0, %i1] : memref<64x64xf32>
  } {mapping = [#gpu.block<z>, #gpu.block<x>]}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.gpu.map_forall_to_blocks %op generate_gpu_launch : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
func.func @larger_grid(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.forall (%i0, %i1) in (5, 6) {
      memref.store %x, %m[%i0, %i1] : memref<64x64xf32>
    } {mapping = [#gpu.block<linear_dim_0>, #gpu.block<linear_dim_1>]}
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["gpu.launch"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.gpu.map_forall_to_blocks %op grid_dims = [8, 4, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
