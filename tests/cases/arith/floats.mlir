// RUN: transformd opt -canonicalize

func.func @rounding() -> (bf16, f128, f16, f64, f32, i8) {
  %a = arith.constant 256.0 : bf16
  %b = arith.constant 3.0 : bf16
  %0 = arith.addf %a, %b : bf16
  %c = arith.constant 1.0 : f128
  %d = arith.constant 3.0 : f128
  %1 = arith.divf %c, %d : f128
  %tenth = arith.constant 0.1 : f32
  %2 = arith.truncf %tenth : f32 to f16
  %3 = arith.extf %tenth : f32 to f64
  %e = arith.constant 16777217 : i32
  %4 = arith.sitofp %e : i32 to f32
  %5 = arith.fptosi %a : bf16 to i8
  return %0, %1, %2, %3, %4, %5 : bf16, f128, f16, f64, f32, i8
}

func.func @zeros_and_nans(%x: f32) -> (f32, f32, f32, f32, f32, f32, f32, i1) {
  %zero = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %0 = arith.addf %x, %zero : f32
  %1 = arith.addf %x, %minus : f32
  %2 = arith.minimumf %zero, %minus : f32
  %nan = arith.divf %zero, %zero : f32
  %3 = arith.maxnumf %x, %nan : f32
  %4 = arith.mulf %x, %zero : f32
  %5 = arith.mulf %x, %zero fastmath<nnan,nsz> : f32
  %n = arith.negf %x : f32
  %6 = arith.divf %n, %n : f32
  %7 = arith.cmpf une, %x, %nan : f32
  return %0, %1, %2, %3, %4, %5, %6, %7 : f32, f32, f32, f32, f32, f32, f32, i1
}
