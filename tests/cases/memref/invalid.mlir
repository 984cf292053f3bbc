// RUN: transformd opt -split-input-file -verify-diagnostics

func.func @f(%m: memref<6x9xf32>) {
  // expected-error @below {{expected result type to be 'memref<2x3xf32, strided<[9, 1], offset: 9>>' or a rank-reduced version. (mismatch of result layout), but got 'memref<2x3xf32, strided<[9, 1]>>'}}
  %0 = memref.subview %m[1, 0] [2, 3] [1, 1] : memref<6x9xf32> to memref<2x3xf32, strided<[9, 1]>>
  return
}

// -----

func.func @f(%m: memref<6x9xf32>) {
  // expected-error @below {{expected result type to be 'memref<1x1xf32, strided<[9, 1]>>' or a rank-reduced version. (mismatch of result layout), but got 'memref<1xf32, strided<[5]>>'}}
  %0 = memref.subview %m[0, 0] [1, 1] [1, 1] : memref<6x9xf32> to memref<1xf32, strided<[5]>>
  return
}

// -----

func.func @f(%m: memref<6x9xf32>) {
  // expected-error @below {{'memref.cast' op operand type 'memref<6x9xf32>' and result type 'memref<6x9xf32, strided<[10, 1]>>' are cast incompatible}}
  %0 = memref.cast %m : memref<6x9xf32> to memref<6x9xf32, strided<[10, 1]>>
  return
}

// -----

func.func @f(%m: memref<1x9xf32>) {
  // expected-error @below {{'memref.cast' op operand type 'memref<1x9xf32>' and result type 'memref<1x9xf32, strided<[10, 1]>>' are cast incompatible}}
  %0 = memref.cast %m : memref<1x9xf32> to memref<1x9xf32, strided<[10, 1]>>
  return
}

// -----

func.func @f(%m: memref<6x9xf32, strided<[10, 1]>>) {
  // expected-error @below {{'memref.collapse_shape' op invalid source layout map or collapsing non-contiguous dims}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<6x9xf32, strided<[10, 1]>> into memref<54xf32>
  return
}

// -----

func.func @f(%m: memref<6xf32>) {
  // expected-error @below {{'memref.expand_shape' op invalid output shape provided at pos 0}}
  %0 = memref.expand_shape %m [[0, 1]] output_shape [3, 2] : memref<6xf32> into memref<2x3xf32>
  return
}

// -----

func.func @f(%m: memref<6xf32>) {
  // expected-error @below {{expected result type with offset = 1 instead of 0}}
  %0 = memref.reinterpret_cast %m to offset: [1], sizes: [5], strides: [1] : memref<6xf32> to memref<5xf32>
  return
}

// -----

func.func @f(%m: memref<6xf32>) {
  // expected-error @below {{'memref.load' op incorrect number of indices for load, expected 1 but got 0}}
  %0 = memref.load %m[] : memref<6xf32>
  return
}

// -----

func.func @f(%m: memref<6xi32>, %x: i32, %n: index) {
  // expected-error @below {{'memref.atomic_rmw' op with kind 'addf' expects a floating-point type}}
  %0 = memref.atomic_rmw addf %x, %m[%n] : (i32, memref<6xi32>) -> i32
  return
}

// -----

func.func @f(%m: memref<6xf32>) {
  // expected-error @below {{missing dimension operand for result type 'memref<?xf32>'}}
  %0 = memref.realloc %m : memref<6xf32> to memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<6xf32>) {
  // expected-error @below {{'memref.alloc' op symbol operand count does not equal memref symbol count: expected 1, got 0}}
  %0 = memref.alloc() : memref<6xf32, strided<[?]>>
  return
}

// -----

func.func @f(%m: memref<6xf32>) {
  // expected-error @below {{'memref.get_global' op 'absent' does not reference a valid global memref}}
  %0 = memref.get_global @absent : memref<6xf32>
  return
}

// -----

func.func @f(%n: index) {
  // expected-note @below {{region branch point}}
  // expected-error @below {{'memref.alloca_scope' op along control flow edge from Operation memref.alloca_scope.return to parent: successor operand type #0 'index' should match successor input type #0 'i32'}}
  %0 = memref.alloca_scope -> (i32) { memref.alloca_scope.return %n : index }
  return
}

// -----

func.func @f(%n: index) {
  // expected-note @below {{region branch point}}
  // expected-error @below {{'memref.alloca_scope' op along control flow edge from Operation memref.alloca_scope.return to parent: region branch point has 1 operands, but region successor needs 0 inputs}}
  memref.alloca_scope { memref.alloca_scope.return %n : index }
  return
}
