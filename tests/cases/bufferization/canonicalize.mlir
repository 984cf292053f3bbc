// RUN: transformd opt -canonicalize -split-input-file

func.func @round_trips(%t: tensor<5xf32>, %m: memref<?xf32, strided<[?]>>, %n: index) {
  %c0 = arith.constant 0 : index
  %buffer = bufferization.to_buffer %t : tensor<5xf32> to memref<5xf32>
  %0 = bufferization.to_tensor %buffer : memref<5xf32> to tensor<5xf32>
  %1 = memref.load %buffer[%n] : memref<5xf32>
  %contents = bufferization.to_tensor %m : memref<?xf32, strided<[?]>> to tensor<?xf32>
  %2 = tensor.dim %contents, %c0 : tensor<?xf32>
  "keep"(%0, %1, %2) : (tensor<5xf32>, f32, index) -> ()
  %3 = bufferization.to_buffer %contents : tensor<?xf32> to memref<?xf32>
  %4 = bufferization.to_buffer %contents : tensor<?xf32> to memref<?xf32, strided<[?], offset: ?>>
  %vague = tensor.cast %t : tensor<5xf32> to tensor<?xf32>
  %5 = bufferization.to_buffer %vague read_only : tensor<?xf32> to memref<?xf32, 2>
  "keep"(%3, %4, %5) : (memref<?xf32>, memref<?xf32, strided<[?], offset: ?>>, memref<?xf32, 2>) -> ()
  return
}

// -----

func.func @allocations(%t: tensor<?x?xf32>, %p: tensor<5xf32>, %n: index) {
  %c1 = arith.constant 1 : index
  %0 = bufferization.alloc_tensor(%c1, %n) : tensor<?x?xf32>
  %1 = tensor.dim %0, %c1 : tensor<?x?xf32>
  %copy = bufferization.alloc_tensor() copy(%t) : tensor<?x?xf32>
  %2 = tensor.dim %copy, %c1 : tensor<?x?xf32>
  %vague = tensor.cast %p : tensor<5xf32> to tensor<?xf32>
  %3 = bufferization.materialize_in_destination %p in %vague : (tensor<5xf32>, tensor<?xf32>) -> tensor<?xf32>
  "keep"(%0, %1, %2, %3) : (tensor<?x?xf32>, index, index, tensor<?xf32>) -> ()
  return
}

// -----

func.func @clones(%m: memref<5xf32>, %other: memref<5xf32>) {
  %0 = bufferization.clone %m : memref<5xf32> to memref<?xf32>
  "keep"(%0) : (memref<?xf32>) -> ()
  memref.dealloc %0 : memref<?xf32>
  %1 = bufferization.clone %m : memref<5xf32> to memref<5xf32>
  memref.dealloc %other : memref<5xf32>
  "keep"(%1) : (memref<5xf32>) -> ()
  memref.dealloc %1 : memref<5xf32>
  return
}

// -----

func.func @deallocations(%m: memref<5xf32>, %k: memref<3xf32>, %a: i1, %b: i1) -> (i1, i1, i1) {
  %false = arith.constant false
  %0:2 = bufferization.dealloc (%m, %m : memref<5xf32>, memref<5xf32>) if (%a, %b) retain (%k, %k : memref<3xf32>, memref<3xf32>)
  %fresh = memref.alloc() : memref<7xf32>
  %1 = bufferization.dealloc (%fresh, %k : memref<7xf32>, memref<3xf32>) if (%a, %false) retain (%m : memref<5xf32>)
  return %0#0, %0#1, %1 : i1, i1, i1
}
