// RUN: transformd opt --allow-unregistered-dialect
func.func @launches(%n: index, %bytes: i32, %stream: !gpu.async.token) {
  %c1 = arith.constant 1 : index
  %done = gpu.launch async [%stream] clusters(%cx, %cy, %cz) in (%a = %c1, %b = %n, %c = %c1)
      blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %n)
      dynamic_shared_memory_size %bytes module(@kernels) function(@first)
      workgroup(%w : memref<4xf32, #gpu.address_space<workgroup>>, %v : memref<4xf32, 3>)
      private(%p : memref<1xf32, #gpu.address_space<private>>) {
    "my.use"(%cx, %b, %by, %gx, %tz, %sy) : (index, index, index, index, index, index) -> ()
    %0 = gpu.thread_id x upper_bound 8
    %1 = gpu.block_id y
    %2 = gpu.block_dim y
    %3 = gpu.grid_dim z
    %4 = gpu.global_id x
    %5 = gpu.lane_id upper_bound 32
    %6 = gpu.subgroup_id : index
    %7 = gpu.num_subgroups upper_bound 3 : index
    %8 = gpu.subgroup_size : index
    %9 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    gpu.barrier
    gpu.terminator
  } {tag}
  "my.use"() {a = #gpu.mask<0xff>, b = #gpu.mask<-1>, c = #gpu<dim x>, d = #gpu<thread<x>>,
              e = #gpu<shuffle_mode xor>, f = #gpu.lane<linear_dim_9>} : () -> ()
  return
}
