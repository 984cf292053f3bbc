// RUN: transformd opt -canonicalize

func.func @chains(%x: i8, %y: i8, %w: i64, %h: f16) -> (i64, i16, i4, i32, i1, index, i8, i32, f16, f32, bf16) {
  %a = arith.extui %x : i8 to i32
  %b = arith.extui %y : i8 to i32
  %0 = arith.extsi %a : i32 to i64
  %1 = arith.trunci %a : i32 to i16
  %2 = arith.trunci %a : i32 to i4
  %3 = arith.xori %a, %b : i32
  %4 = arith.cmpi ne, %a, %b : i32
  %5 = arith.index_castui %a : i32 to index
  %i = arith.index_cast %x : i8 to index
  %6 = arith.index_cast %i : index to i8
  %c32 = arith.constant 32 : i64
  %s = arith.shrsi %w, %c32 : i64
  %7 = arith.trunci %s : i64 to i32
  %d = arith.extf %h : f16 to f64
  %8 = arith.truncf %d : f64 to f16
  %f = arith.sitofp %x : i8 to f64
  %9 = arith.truncf %f : f64 to f32
  %bits = arith.bitcast %h : f16 to i16
  %10 = arith.bitcast %bits : i16 to bf16
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10 : i64, i16, i4, i32, i1, index, i8, i32, f16, f32, bf16
}
