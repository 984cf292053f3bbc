// RUN: transformd opt -canonicalize -split-input-file

func.func @allocations(%x: f32, %n: index) -> (memref<?x?xf32>, index) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %0 = memref.alloc(%c3, %n) {alignment = 64} : memref<?x?xf32>
  %1 = memref.dim %0, %c1 : memref<?x?xf32>
  %unread = memref.alloc(%n) : memref<?xf32>
  memref.store %x, %unread[%n] : memref<?xf32>
  memref.dealloc %unread : memref<?xf32>
  return %0, %1 : memref<?x?xf32>, index
}

// -----

func.func @scopes(%n: index) -> index {
  %0 = memref.alloca_scope -> (index) {
    memref.alloca_scope.return %n : index
  }
  memref.alloca_scope {
    %kept = memref.alloca() : memref<3xf32>
    "keep"(%kept) : (memref<3xf32>) -> ()
  }
  memref.alloca_scope {
    %last = memref.alloca() : memref<5xf32>
    "keep"(%last) : (memref<5xf32>) -> ()
  }
  return %0 : index
}

// -----

func.func @hoisting(%n: index, %c: i1) {
  scf.if %c {
    memref.alloca_scope {
      %0 = memref.alloca(%n) : memref<?xf32>
      "keep"(%0) : (memref<?xf32>) -> ()
    }
  }
  return
}

// -----

memref.global "private" constant @sevens : memref<5xf32> = dense<7.0>

func.func @accesses(%m: memref<5xf32>, %open: memref<?xf32>, %none: memref<0xf32>, %n: index) -> (f32, f32) {
  %vague = memref.cast %m : memref<5xf32> to memref<?xf32>
  %0 = memref.load %vague[%n] : memref<?xf32>
  memref.store %0, %vague[%n] : memref<?xf32>
  memref.prefetch %vague[%n], read, locality<3>, data : memref<?xf32>
  %1 = memref.atomic_rmw addf %0, %vague[%n] : (f32, memref<?xf32>) -> f32
  memref.copy %vague, %open : memref<?xf32> to memref<?xf32>
  memref.copy %vague, %m : memref<?xf32> to memref<5xf32>
  memref.copy %none, %open : memref<0xf32> to memref<?xf32>
  %exact = memref.cast %open : memref<?xf32> to memref<5xf32>
  memref.copy %exact, %m : memref<5xf32> to memref<5xf32>
  %strided = memref.cast %m : memref<5xf32> to memref<5xf32, strided<[?], offset: ?>>
  memref.copy %open, %strided : memref<?xf32> to memref<5xf32, strided<[?], offset: ?>>
  %global = memref.get_global @sevens : memref<5xf32>
  %2 = memref.load %global[%n] : memref<5xf32>
  return %1, %2 : f32, f32
}

// -----

func.func @subviews(%m: memref<6x9xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %vague = memref.cast %m : memref<6x9xf32> to memref<?x?xf32>
  %0 = memref.subview %vague[%c2, 1] [1, %c2] [1, 3] : memref<?x?xf32> to memref<?xf32, strided<[3], offset: ?>>
  %1 = memref.subview %m[0, 0] [6, 9] [1, 1] : memref<6x9xf32> to memref<6x9xf32, strided<[9, 1]>>
  %row = memref.subview %m[%n, 0] [1, %n] [1, 1] : memref<6x9xf32> to memref<?xf32, strided<[1], offset: ?>>
  %2 = memref.subview %row[0] [%n] [1] : memref<?xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[1], offset: ?>>
  %3 = memref.dim %row, %c0 : memref<?xf32, strided<[1], offset: ?>>
  "keep"(%0, %1) : (memref<?xf32, strided<[3], offset: ?>>, memref<6x9xf32, strided<[9, 1]>>) -> ()
  "keep"(%2, %3) : (memref<?xf32, strided<[1], offset: ?>>, index) -> ()
  return
}

// -----

func.func @metadata(%m: memref<?x9xf32>, %s: memref<2xi32>, %n: index) {
  %c1 = arith.constant 1 : index
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m : memref<?x9xf32> -> memref<f32>, index, index, index, index, index
  %0 = memref.reinterpret_cast %base to offset: [0], sizes: [%sizes#0, 9], strides: [9, 1] : memref<f32> to memref<?x9xf32>
  %1 = memref.reinterpret_cast %base to offset: [%c1], sizes: [%sizes#1], strides: [%n] : memref<f32> to memref<?xf32, strided<[?], offset: ?>>
  %other = memref.reshape %m(%s) : (memref<?x9xf32>, memref<2xi32>) -> memref<?x?xf32>
  "keep"(%s) : (memref<2xi32>) -> ()
  %2 = memref.dim %other, %n : memref<?x?xf32>
  %once = memref.assume_alignment %m, 16 : memref<?x9xf32>
  %3 = memref.assume_alignment %once, 16 : memref<?x9xf32>
  "keep"(%0, %1, %2, %3) : (memref<?x9xf32>, memref<?xf32, strided<[?], offset: ?>>, index, memref<?x9xf32>) -> ()
  return
}

// -----

func.func @views(%m: memref<2x3x5xf32>, %bytes: memref<96xi8>, %n: index) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %once = memref.transpose %m (i, j, k) -> (j, k, i) : memref<2x3x5xf32> to memref<3x5x2xf32, strided<[5, 1, 15]>>
  %0 = memref.transpose %once (i, j, k) -> (j, i, k) : memref<3x5x2xf32, strided<[5, 1, 15]>> to memref<5x3x2xf32, strided<[1, 5, 15]>>
  %1 = memref.view %bytes[%n][%c3, %n] : memref<96xi8> to memref<?x?xf32>
  %2 = memref.view %bytes[%c0][] : memref<96xi8> to memref<96xi8>
  %far = memref.memory_space_cast %m : memref<2x3x5xf32> to memref<2x3x5xf32, 1>
  %3 = memref.memory_space_cast %far : memref<2x3x5xf32, 1> to memref<2x3x5xf32>
  %vague = memref.cast %m : memref<2x3x5xf32> to memref<?x3x5xf32>
  %4 = memref.collapse_shape %vague [[0, 1], [2]] : memref<?x3x5xf32> into memref<?x5xf32>
  "keep"(%0, %1, %2) : (memref<5x3x2xf32, strided<[1, 5, 15]>>, memref<?x?xf32>, memref<96xi8>) -> ()
  "keep"(%3, %4) : (memref<2x3x5xf32>, memref<?x5xf32>) -> ()
  return
}
