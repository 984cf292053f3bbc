// RUN: transformd opt --expand-strided-metadata

func.func @views(%m: memref<?x12xf32>) -> (f32, f32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %m, %c0 : memref<?x12xf32>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x12xf32> into memref<?xf32>
  %again = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, %n, 6] : memref<?xf32> into memref<2x?x6xf32>
  %part = memref.subview %again[1, 0, 1] [1, %n, 2] [1, 1, 2] : memref<2x?x6xf32> to memref<?x2xf32, strided<[6, 2], offset: ?>>
  %x = memref.load %part[%c0, %c1] : memref<?x2xf32, strided<[6, 2], offset: ?>>
  %y = memref.load %flat[%c1] : memref<?xf32>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %part : memref<?x2xf32, strided<[6, 2], offset: ?>> -> memref<f32>, index, index, index, index, index
  return %x, %y, %offset : f32, f32, index
}

func.func @allocation(%m: memref<?xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  %a = memref.alloca(%n) : memref<2x?x3xf32>
  %base, %offset, %sizes:3, %strides:3 = memref.extract_strided_metadata %a : memref<2x?x3xf32> -> memref<f32>, index, index, index, index, index, index, index
  return %sizes#1, %strides#0 : index, index
}
