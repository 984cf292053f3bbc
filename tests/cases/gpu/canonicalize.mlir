// RUN: transformd opt --canonicalize
func.func @unit_sizes(%n: index, %m: memref<?x?x?xindex>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    %unused = gpu.thread_id x
    memref.store %ty, %m[%bx, %by, %tx] : memref<?x?x?xindex>
    gpu.barrier
    gpu.barrier
    gpu.terminator
  }
  return
}
