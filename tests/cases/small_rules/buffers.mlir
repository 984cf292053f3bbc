// RUN: transformd opt -canonicalize

func.func @base_of_allocation(%c: i1) {
  %buffer = memref.alloc() : memref<4xf32>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %buffer : memref<4xf32> -> memref<f32>, index, index, index
  "other.use"(%buffer) : (memref<4xf32>) -> ()
  bufferization.dealloc (%base : memref<f32>) if (%c)
  return
}

func.func @round_trip(%m: memref<4xf32>, %t: tensor<?xf32>) -> (memref<4xf32>, index) {
  %c0 = arith.constant 0 : index
  %tensor = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  %0 = bufferization.to_buffer %tensor : tensor<4xf32> to memref<4xf32>
  %buffer = bufferization.to_buffer %t : tensor<?xf32> to memref<?xf32>
  %1 = memref.dim %buffer, %c0 : memref<?xf32>
  return %0, %1 : memref<4xf32>, index
}

func.func @expand_of_cast(%m: memref<8xf32>) -> memref<?x4xf32> {
  %c2 = arith.constant 2 : index
  %cast = memref.cast %m : memref<8xf32> to memref<?xf32>
  %0 = memref.expand_shape %cast [[0, 1]] output_shape [%c2, 4] : memref<?xf32> into memref<?x4xf32>
  return %0 : memref<?x4xf32>
}

func.func @views(%m: memref<8xf32>) -> (memref<2x4xf32>, memref<8xf32>, memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %cast = memref.cast %m : memref<8xf32> to memref<?xf32>
  %0 = memref.reinterpret_cast %cast to offset: [0], sizes: [2, 4], strides: [4, 1] : memref<?xf32> to memref<2x4xf32>
  %1 = memref.subview %m[0] [8] [1] : memref<8xf32> to memref<8xf32>
  %bytes = memref.alloc() : memref<8xi8>
  %some = memref.cast %bytes : memref<8xi8> to memref<?xi8>
  %2 = memref.view %some[%c0][] : memref<?xi8> to memref<2xf32>
  return %0, %1, %2 : memref<2x4xf32>, memref<8xf32>, memref<2xf32>
}
