// RUN: transformd opt -canonicalize

func.func @converted_comparisons(%x: i8, %y: i32) -> (i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1) {
  %s = arith.sitofp %x : i8 to f32
  %u = arith.uitofp %x : i8 to f32
  %l = arith.sitofp %y : i32 to f32
  %half = arith.constant 4.5 : f32
  %minus = arith.constant -4.5 : f32
  %big = arith.constant 200.0 : f32
  %vast = arith.constant 1.0e9 : f32
  %0 = arith.cmpf olt, %s, %half : f32
  %1 = arith.cmpf ole, %s, %minus : f32
  %2 = arith.cmpf ugt, %s, %minus : f32
  %3 = arith.cmpf oge, %u, %half : f32
  %4 = arith.cmpf oeq, %s, %half : f32
  %5 = arith.cmpf olt, %s, %big : f32
  %6 = arith.cmpf ugt, %u, %minus : f32
  %7 = arith.cmpf une, %u, %big : f32
  %8 = arith.cmpf ord, %s, %big : f32
  %9 = arith.cmpf olt, %l, %half : f32
  %10 = arith.cmpf olt, %l, %vast : f32
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10 : i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1
}

func.func @selects(%c: i1, %x: i32, %y: i32, %z: i32) -> (i32, i32, i32, i32, i32, i1) {
  %true = arith.constant true
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %not = arith.xori %c, %true : i1
  %0 = arith.select %not, %x, %y : i32
  %1 = arith.select %c, %0, %z : i32
  %2 = arith.select %c, %zero, %one : i32
  %same = arith.cmpi eq, %x, %y : i32
  %3 = arith.select %same, %x, %y : i32
  %poison = ub.poison : i32
  %4 = arith.select %c, %poison, %z : i32
  %less = arith.cmpi ult, %one, %x : i32
  %5 = arith.xori %less, %true : i1
  return %0, %1, %2, %3, %4, %5 : i32, i32, i32, i32, i32, i1
}
