// RUN: transformd opt -canonicalize
// REFERENCE: differs, mlir-opt changes what each of these computes

func.func @lost_bits(%i: index, %w: i64) -> (index, bf16) {
  %a = arith.index_cast %i : index to i8
  %0 = arith.index_cast %a : i8 to index
  %f = arith.sitofp %w : i64 to f32
  %1 = arith.truncf %f : f32 to bf16
  return %0, %1 : index, bf16
}

func.func @stale_flags(%x: i8, %w: i64) -> (i8, i8) {
  %c = arith.constant 100 : i8
  %a = arith.addi %x, %c overflow<nsw, nuw> : i8
  %0 = arith.addi %a, %c overflow<nsw, nuw> : i8
  %b = arith.trunci %w : i64 to i32
  %1 = arith.trunci %b overflow<nuw> : i32 to i8
  return %0, %1 : i8, i8
}

func.func @angle_of_zeros() -> (f32) {
  %zero = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %0 = math.atan2 %zero, %minus : f32
  return %0 : f32
}

func.func @difference_may_wrap(%x: index, %y: index) -> (i1) {
  %zero = index.constant 0
  %d = index.sub %x, %y
  %0 = index.cmp ult(%d, %zero)
  return %0 : i1
}

func.func @branch_cut(%z: complex<f32>) -> (complex<f32>) {
  %e = complex.exp %z : complex<f32>
  %0 = complex.log %e : complex<f32>
  return %0 : complex<f32>
}
