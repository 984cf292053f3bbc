// RUN: transformd opt --transform-interpreter
func.func @strided_view(%m: memref<12x32xf32>, %o: index, %s: index, %i: index, %j: index) {
  %v = memref.subview %m[%o, 3] [4, 4] [2, %s] : memref<12x32xf32> to memref<4x4xf32, strided<[64, ?], offset: ?>>
  %x = memref.load %v[%i, %j] {nontemporal = true, alignment = 8} : memref<4x4xf32, strided<[64, ?], offset: ?>>
  memref.store %x, %v[%j, %i] {note} : memref<4x4xf32, strided<[64, ?], offset: ?>>
  return
}

func.func @view_of_view(%m: memref<8x?x16xf32>, %o: index, %n: index) -> memref<?xf32, strided<[16], offset: ?>> {
  %a = memref.subview %m[2, %o, 4] [1, %n, 8] [1, 1, 1] : memref<8x?x16xf32> to memref<?x8xf32, strided<[16, 1], offset: ?>>
  %b = memref.subview %a[1, %o] [%o, 1] [1, 1] : memref<?x8xf32, strided<[16, 1], offset: ?>> to memref<?xf32, strided<[16], offset: ?>>
  return %b : memref<?xf32, strided<[16], offset: ?>>
}

func.func @strided_view_of_view(%m: memref<64xf32>) -> memref<4xf32, strided<[6], offset: 3>> {
  %a = memref.subview %m[1] [30] [2] : memref<64xf32> to memref<30xf32, strided<[2], offset: 1>>
  %b = memref.subview %a[1] [4] [3] : memref<30xf32, strided<[2], offset: 1>> to memref<4xf32, strided<[6], offset: 3>>
  return %b : memref<4xf32, strided<[6], offset: 3>>
}

func.func @affine_accesses(%m: memref<12x32xf32>, %o: index) {
  %v = memref.subview %m[%o, 3] [1, 8] [1, 2] : memref<12x32xf32> to memref<8xf32, strided<[2], offset: ?>>
  %e = memref.expand_shape %m [[0, 1], [2]] output_shape [2, 6, 32] : memref<12x32xf32> into memref<2x6x32xf32>
  %c = memref.collapse_shape %m [[0, 1]] : memref<12x32xf32> into memref<384xf32>
  affine.for %i = 0 to 4 {
    %x = affine.load %v[%i + 1] : memref<8xf32, strided<[2], offset: ?>>
    affine.store %x, %e[1, %i, %i * 2] : memref<2x6x32xf32>
    affine.store %x, %c[%i * 7] : memref<384xf32>
  }
  return
}

func.func @reshapes(%m: memref<?x4x6xf32>, %n: index, %i: index, %j: index) {
  %e = memref.expand_shape %m [[0, 1], [2], [3, 4]] output_shape [%n, 2, 4, 2, 3] : memref<?x4x6xf32> into memref<?x2x4x2x3xf32>
  %c = memref.collapse_shape %m [[0, 1], [2]] : memref<?x4x6xf32> into memref<?x6xf32>
  %x = memref.load %e[%i, %j, %i, %j, %i] : memref<?x2x4x2x3xf32>
  memref.store %x, %c[%i, %j] : memref<?x6xf32>
  return
}

func.func @open_inner_size(%m: memref<4x?xf32>, %u: memref<1x1xf32>, %i: index) {
  %c = memref.collapse_shape %m [[0, 1]] : memref<4x?xf32> into memref<?xf32>
  %s = memref.collapse_shape %u [] : memref<1x1xf32> into memref<f32>
  %x = memref.load %c[%i] : memref<?xf32>
  memref.store %x, %s[] : memref<f32>
  return
}

func.func @vectors(%m: memref<12x32xf32>, %o: index, %i: index, %mask: vector<4xi1>, %p: f32) {
  %v = memref.subview %m[%o, 3] [1, 8] [1, 1] : memref<12x32xf32> to memref<8xf32, strided<[1], offset: ?>>
  %a = vector.load %v[%i] : memref<8xf32, strided<[1], offset: ?>>, vector<4xf32>
  %b = vector.maskedload %v[%i], %mask, %a : memref<8xf32, strided<[1], offset: ?>>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %v[%i], %mask, %b : memref<8xf32, strided<[1], offset: ?>>, vector<4xi1>, vector<4xf32>
  %c = vector.transfer_read %v[%i], %p {in_bounds = [true]} : memref<8xf32, strided<[1], offset: ?>>, vector<4xf32>
  vector.transfer_write %c, %v[%o] {in_bounds = [true]} : vector<4xf32>, memref<8xf32, strided<[1], offset: ?>>
  vector.transfer_write %c, %v[%i] : vector<4xf32>, memref<8xf32, strided<[1], offset: ?>>
  return
}

func.func @vectors_of_reshapes(%m: memref<12x32xf32>, %i: index, %p: f32) {
  %e = memref.expand_shape %m [[0], [1, 2]] output_shape [12, 4, 8] : memref<12x32xf32> into memref<12x4x8xf32>
  %c = memref.collapse_shape %m [[0, 1]] : memref<12x32xf32> into memref<384xf32>
  %a = vector.load %e[%i, %i, %i] : memref<12x4x8xf32>, vector<4xf32>
  vector.store %a, %c[%i] : memref<384xf32>, vector<4xf32>
  %b = vector.transfer_read %e[%i, %i, %i], %p {in_bounds = [true]} : memref<12x4x8xf32>, vector<4xf32>
  vector.transfer_write %b, %e[%i, %i, %i] {in_bounds = [true]} : vector<4xf32>, memref<12x4x8xf32>
  %d = vector.transfer_read %c[%i], %p {in_bounds = [true]} : memref<384xf32>, vector<4xf32>
  vector.transfer_write %d, %c[%i] {in_bounds = [true]} : vector<4xf32>, memref<384xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.memref.fold_memref_alias_ops
    } : !transform.any_op
    transform.yield
  }
}
