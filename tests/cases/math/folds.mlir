// RUN: transformd opt -canonicalize

func.func @functions() -> (vector<2xf32>, f64, f64, f64, f64, f64, f16, i1, i8, i8, i8) {
  %a = arith.constant dense<[0.0, 4.0]> : vector<2xf32>
  %0 = math.log2 %a : vector<2xf32>
  %b = arith.constant -2.5 : f64
  %1 = math.sqrt %b : f64
  %2 = math.round %b : f64
  %3 = math.roundeven %b : f64
  %big = arith.constant 1000.0 : f64
  %4 = math.exp %big : f64
  %5 = math.copysign %big, %b : f64
  %h = arith.constant 1.0e-7 : f16
  %6 = math.sin %h : f16
  %7 = math.isnormal %h : f16
  %n = arith.constant 12 : i8
  %8 = math.ipowi %n, %n : i8
  %9 = math.ctlz %n : i8
  %10 = math.cttz %n : i8
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10 : vector<2xf32>, f64, f64, f64, f64, f64, f16, i1, i8, i8, i8
}
