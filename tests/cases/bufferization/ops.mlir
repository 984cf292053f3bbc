// RUN: transformd opt

func.func @all(%t: tensor<?xf32> {bufferization.writable = true}, %m: memref<?xf32>, %n: index, %c: i1) {
  %0 = bufferization.alloc_tensor(%n) size_hint = %n {memory_space = 2} : tensor<?xf32>
  %1 = bufferization.alloc_tensor() copy(%t) : tensor<?xf32>
  bufferization.dealloc_tensor %1 : tensor<?xf32>
  %2 = bufferization.clone %m {bufferization.manual_deallocation} : memref<?xf32> to memref<?xf32>
  %3 = bufferization.to_tensor %m restrict writable : memref<?xf32> to tensor<?xf32>
  %4 = bufferization.to_buffer %t read_only : tensor<?xf32> to memref<?xf32>
  %5 = bufferization.materialize_in_destination %t in %0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  bufferization.materialize_in_destination %t in restrict writable %m : (tensor<?xf32>, memref<?xf32>) -> ()
  %6 = bufferization.dealloc (%2 : memref<?xf32>) if (%c) retain (%m : memref<?xf32>)
  bufferization.dealloc
  return
}
