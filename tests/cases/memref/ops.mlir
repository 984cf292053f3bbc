// RUN: transformd opt

memref.global "private" constant @table : memref<3xi16> = dense<[3, 1, 4]> {alignment = 16}
memref.global @scratch : memref<5xf32, 2> = uninitialized
memref.global "private" @outside : memref<f64>

func.func @allocation(%n: index) -> index {
  %0 = memref.alloc(%n)[%n] {alignment = 32} : memref<?xf32, strided<[?]>>
  %1 = memref.alloca() : memref<3xf32>
  %2 = memref.realloc %1(%n) : memref<3xf32> to memref<?xf32>
  memref.dealloc %2 : memref<?xf32>
  %3 = memref.get_global @table : memref<3xi16>
  memref.alloca_scope {
  }
  %4 = memref.alloca_scope -> (index) {
    memref.alloca_scope.return %n : index
  } {tag}
  return %4 : index
}

func.func @accesses(%m: memref<?xf32>, %far: memref<9xf32, 1>, %tag: memref<i32>, %n: index) {
  %0 = memref.load %m[%n] {nontemporal = true} : memref<?xf32>
  memref.store %0, %m[%n] {alignment = 8, nontemporal = false} : memref<?xf32>
  memref.copy %m, %far : memref<?xf32> to memref<9xf32, 1>
  memref.prefetch %m[%n], write, locality<1>, instr : memref<?xf32>
  %1 = memref.atomic_rmw maxnumf %0, %m[%n] : (f32, memref<?xf32>) -> f32
  %2 = memref.generic_atomic_rmw %m[%n] : memref<?xf32> {
  ^bb0(%old: f32):
    memref.atomic_yield %old : f32
  }
  memref.dma_start %m[%n], %far[%n], %n, %tag[], %n, %n : memref<?xf32>, memref<9xf32, 1>, memref<i32>
  memref.dma_wait %tag[], %n : memref<i32>
  return
}

func.func @views(%m: memref<6x?xf32>, %bytes: memref<96xi8>, %s: memref<1xindex>, %n: index) {
  %0 = memref.cast %m : memref<6x?xf32> to memref<*xf32>
  %1 = memref.memory_space_cast %m : memref<6x?xf32> to memref<6x?xf32, 3>
  %2 = memref.subview %m[2, 1] [1, %n] [1, 3] : memref<6x?xf32> to memref<?xf32, strided<[3], offset: ?>>
  %3 = memref.reinterpret_cast %0 to offset: [%n], sizes: [3], strides: [2] : memref<*xf32> to memref<3xf32, strided<[2], offset: ?>>
  %4 = memref.view %bytes[%n][%n] : memref<96xi8> to memref<?x2xf32>
  %5 = memref.transpose %m (i, j) -> (j, i) : memref<6x?xf32> to memref<?x6xf32, strided<[1, ?]>>
  %6 = memref.reshape %m(%s) : (memref<6x?xf32>, memref<1xindex>) -> memref<?xf32>
  %7 = memref.expand_shape %2 [[0, 1]] output_shape [%n, 5] : memref<?xf32, strided<[3], offset: ?>> into memref<?x5xf32, strided<[15, 3], offset: ?>>
  %8 = memref.collapse_shape %m [[0, 1]] : memref<6x?xf32> into memref<?xf32>
  %9 = memref.dim %m, %n : memref<6x?xf32>
  %10 = memref.rank %0 : memref<*xf32>
  %11 = memref.assume_alignment %m, 64 : memref<6x?xf32>
  %12:2 = memref.distinct_objects %m, %s : memref<6x?xf32>, memref<1xindex>
  %13 = memref.extract_aligned_pointer_as_index %m : memref<6x?xf32> -> index
  %14:6 = memref.extract_strided_metadata %m : memref<6x?xf32> -> memref<f32>, index, index, index, index, index
  return
}
