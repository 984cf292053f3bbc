// RUN: transformd opt -canonicalize

func.func @affine(%a: index, %b: index, %c: index) -> (index, index, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %one = affine.min affine_map<(d0) -> (d0 * 2 + 1)>(%a)
  %lead = affine.linearize_index [%c0, %a, %b] by (2, 3, 5) : index
  %unit = affine.linearize_index disjoint [%a, %b, %c] by (3, 1, 7) : index
  %sized = affine.linearize_index [%a, %b] by (6, %c4) : index
  %whole = affine.linearize_index disjoint [%a, %b, %c] by (2, 3, 4) : index
  %parts:2 = affine.delinearize_index %whole into (6, 4) : index, index
  return %one, %lead, %unit, %sized, %parts#0, %parts#1 : index, index, index, index, index, index
}

func.func @casts(%x: f32, %n: i8, %b: i1) -> (f32, i32, i32, f32) {
  %same = arith.bitcast %x : f32 to f32
  %real = arith.constant -2.75 : f32
  %whole = arith.fptosi %real : f32 to i32
  %wide = arith.extsi %n : i8 to i16
  %wider = arith.extsi %wide : i16 to i32
  %half = arith.constant 0.5 : f32
  %short = arith.select %b, %real, %half : f32
  %narrow = arith.truncf %short fastmath<contract> : f32 to f16
  %back = arith.extf %narrow fastmath<contract> : f16 to f32
  return %same, %whole, %wider, %back : f32, i32, i32, f32
}

func.func @same_operand(%b: i1, %n: i32, %m: i32, %x: f32) -> (i1, i1, f32, f32, i32, i32, i32, i32) {
  %false = arith.constant false
  %one = arith.constant 1 : i32
  %0 = arith.cmpi ne, %b, %false : i1
  %1 = arith.cmpi sle, %n, %n : i32
  %2 = arith.maximumf %x, %x : f32
  %minus = arith.negf %x : f32
  %3 = arith.negf %minus : f32
  %4 = arith.minui %n, %n : i32
  %5 = arith.remsi %n, %one : i32
  %6 = arith.xori %m, %m : i32
  %sum = arith.addi %n, %m : i32
  %7 = arith.subi %sum, %m : i32
  return %0, %1, %2, %3, %4, %5, %6, %7 : i1, i1, f32, f32, i32, i32, i32, i32
}

func.func @complex(%z: complex<f32>) -> (complex<f32>, complex<f32>) {
  %log = complex.log %z fastmath<afn> : complex<f32>
  %0 = complex.exp %log fastmath<afn> : complex<f32>
  %conj = complex.conj %z : complex<f32>
  %1 = complex.conj %conj : complex<f32>
  return %0, %1 : complex<f32>, complex<f32>
}
