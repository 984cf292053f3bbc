func.func @slices(%x: tensor<6x7xf32>, %o: tensor<3x4x5xf32>, %i: index) -> (tensor<3x4x5xf32>, tensor<3x4x5xf32>) {
  %s = tensor.extract_slice %x[%i, 1] [2, 3] [3, 2] : tensor<6x7xf32> to tensor<2x3xf32>
  %r = tensor.insert_slice %s into %o[0, %i, 2] [2, 1, 3] [2, 1, 1] : tensor<2x3xf32> into tensor<3x4x5xf32>
  %v = tensor.extract %x[%i, %i] : tensor<6x7xf32>
  %t = tensor.insert %v into %r[%i, %i, %i] : tensor<3x4x5xf32>
  return %r, %t : tensor<3x4x5xf32>, tensor<3x4x5xf32>
}

func.func @shapes(%x: tensor<2x3x4xi32>, %v: i32) -> (tensor<6x3x2xi32>, tensor<2x2xi32>) {
  %c = tensor.collapse_shape %x [[0, 1], [2]] : tensor<2x3x4xi32> into tensor<6x4xi32>
  %s = tensor.splat %v : tensor<6x2xi32>
  %j = tensor.concat dim(1) %c, %s : (tensor<6x4xi32>, tensor<6x2xi32>) -> tensor<6x6xi32>
  %e = tensor.expand_shape %j [[0], [1, 2]] output_shape [6, 3, 2] : tensor<6x6xi32> into tensor<6x3x2xi32>
  %w = arith.muli %v, %v : i32
  %f = tensor.from_elements %v, %w, %w, %w : tensor<2x2xi32>
  return %e, %f : tensor<6x3x2xi32>, tensor<2x2xi32>
}

func.func @bodies(%x: tensor<2x3xindex>) -> (tensor<5x4xindex>, tensor<3x2xindex>) {
  %p = tensor.pad %x low[1, 0] high[2, 1] {
  ^bb0(%i: index, %j: index):
    %v = affine.apply affine_map<(i, j) -> (10 * i + j)>(%i, %j)
    tensor.yield %v : index
  } : tensor<2x3xindex> to tensor<5x4xindex>
  %g = tensor.generate {
  ^bb0(%i: index, %j: index):
    %v = tensor.extract %x[%j, %i] : tensor<2x3xindex>
    tensor.yield %v : index
  } : tensor<3x2xindex>
  return %p, %g : tensor<5x4xindex>, tensor<3x2xindex>
}

func.func @views(%x: tensor<4x6xf32>, %i: index) -> (tensor<4x6xf32>, index, index) {
  %m = memref.alloc() : memref<4x6xf32>
  bufferization.materialize_in_destination %x in writable %m : (tensor<4x6xf32>, memref<4x6xf32>) -> ()
  %flat = memref.collapse_shape %m [[0, 1]] : memref<4x6xf32> into memref<24xf32>
  %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, 3, 4] : memref<24xf32> into memref<2x3x4xf32>
  %from = memref.subview %cube[0, %i, 0] [2, 1, 2] [1, 1, 3] : memref<2x3x4xf32> to memref<2x2xf32, strided<[12, 3], offset: ?>>
  %turned = memref.transpose %from (i, j) -> (j, i) : memref<2x2xf32, strided<[12, 3], offset: ?>> to memref<2x2xf32, strided<[3, 12], offset: ?>>
  %to = memref.reinterpret_cast %m to offset: [0], sizes: [2, 2], strides: [2, 1] : memref<4x6xf32> to memref<2x2xf32, strided<[2, 1]>>
  memref.copy %turned, %to : memref<2x2xf32, strided<[3, 12], offset: ?>> to memref<2x2xf32, strided<[2, 1]>>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %turned : memref<2x2xf32, strided<[3, 12], offset: ?>> -> memref<f32>, index, index, index, index, index
  %r = bufferization.to_tensor %m restrict : memref<4x6xf32> to tensor<4x6xf32>
  return %r, %offset, %strides#1 : tensor<4x6xf32>, index, index
}

memref.global "private" constant @table : memref<3xi32> = dense<[7, -8, 9]>

func.func @bytes_and_atomics(%v: f32, %n: i32, %i: index) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %bytes = memref.alloc() : memref<16xi8>
  %floats = memref.view %bytes[%c4][] : memref<16xi8> to memref<3xf32>
  %integers = memref.view %bytes[%c4][] : memref<16xi8> to memref<3xi32>
  memref.store %v, %floats[%i] : memref<3xf32>
  %table = memref.get_global @table : memref<3xi32>
  %t = memref.load %table[%i] : memref<3xi32>
  %bits = memref.atomic_rmw addi %t, %integers[%i] : (i32, memref<3xi32>) -> i32
  %sum = memref.atomic_rmw maxu %n, %integers[%i] : (i32, memref<3xi32>) -> i32
  %last = memref.load %integers[%i] : memref<3xi32>
  memref.dealloc %bytes : memref<16xi8>
  return %bits, %sum, %last : i32, i32, i32
}
