// RUN: transformd opt -canonicalize

func.func @parts(%z: complex<f32>, %w: complex<f32>, %a: f32, %b: f32, %n: i32) -> (complex<f32>, f32, complex<f32>, f32, complex<f32>, f64, complex<f32>, complex<f32>, i1) {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  %0 = complex.create %re, %im : complex<f32>
  %pair = complex.create %a, %b : complex<f32>
  %neg = complex.neg %pair : complex<f32>
  %1 = complex.im %neg : complex<f32>
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %2 = complex.mul %z, %one : complex<f32>
  %3 = complex.re %one : complex<f32>
  %d = complex.sub %z, %w : complex<f32>
  %4 = complex.add %w, %d fastmath<reassoc> : complex<f32>
  %bits = complex.bitcast %z : complex<f32> to i64
  %5 = arith.bitcast %bits : i64 to f64
  %6 = complex.bitcast %bits : i64 to complex<f32>
  %7 = complex.powi %z, %n {seed = #complex.number<:f32 1.0, 0.5>} : complex<f32>, i32
  %8 = complex.neq %z, %one : complex<f32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : complex<f32>, f32, complex<f32>, f32, complex<f32>, f64, complex<f32>, complex<f32>, i1
}
