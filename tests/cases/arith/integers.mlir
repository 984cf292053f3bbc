// RUN: transformd opt -canonicalize

func.func @divisions_round_their_own_ways() -> (i8, i8, i8, i8) {
  %a = arith.constant -7 : i8
  %b = arith.constant 2 : i8
  %0 = arith.divsi %a, %b : i8
  %1 = arith.floordivsi %a, %b : i8
  %2 = arith.remsi %a, %b : i8
  %3 = arith.ceildivui %a, %b : i8
  return %0, %1, %2, %3 : i8, i8, i8, i8
}

func.func @undefined_stays() -> (i8, i8, i8) {
  %least = arith.constant -128 : i8
  %minus = arith.constant -1 : i8
  %zero = arith.constant 0 : i8
  %0 = arith.divsi %least, %minus : i8
  %1 = arith.remui %minus, %zero : i8
  %2 = arith.shli %minus, %least : i8
  return %0, %1, %2 : i8, i8, i8
}

func.func @shaped() -> (tensor<100000x100000xi32>, vector<2xi8>, vector<2xi8>) {
  %huge = arith.constant dense<3> : tensor<100000x100000xi32>
  %0 = arith.muli %huge, %huge : tensor<100000x100000xi32>
  %row = arith.constant dense<[100, -1]> : vector<2xi8>
  %splat = arith.constant dense<100> : vector<2xi8>
  %1:2 = arith.mulsi_extended %row, %splat : vector<2xi8>
  return %0, %1#0, %1#1 : tensor<100000x100000xi32>, vector<2xi8>, vector<2xi8>
}

func.func @inverses(%x: i32, %y: i32) -> (i32, i32, i32, i32, i32, i32, i32, i32, i32) {
  %ones = arith.constant -1 : i32
  %d = arith.subi %x, %y : i32
  %0 = arith.addi %y, %d : i32
  %p = arith.muli %x, %y overflow<nsw> : i32
  %1 = arith.divsi %p, %x : i32
  %2 = arith.divui %p, %x : i32
  %not = arith.xori %ones, %x : i32
  %3 = arith.andi %not, %x : i32
  %4 = arith.ori %x, %not : i32
  %5 = arith.xori %not, %x : i32
  %m = arith.andi %x, %y : i32
  %6 = arith.andi %y, %m : i32
  %7 = arith.subi %d, %x : i32
  %n = arith.muli %y, %ones : i32
  %8 = arith.addi %n, %x : i32
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : i32, i32, i32, i32, i32, i32, i32, i32, i32
}

func.func @constants_meet(%x: index) -> (index, index, index, index, index) {
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  %a = arith.addi %c3, %x overflow<nsw> : index
  %0 = arith.addi %a, %c10 overflow<nsw, nuw> : index
  %1 = arith.subi %c10, %a : index
  %b = arith.subi %x, %c3 : index
  %2 = arith.subi %b, %c10 : index
  %c = arith.subi %c3, %x : index
  %3 = arith.subi %c10, %c : index
  %d = arith.muli %x, %c3 : index
  %4 = arith.muli %d, %c10 : index
  return %0, %1, %2, %3, %4 : index, index, index, index, index
}

func.func @extended(%x: i16, %y: i16) -> (i16, i16, i16) {
  %one = arith.constant 1 : i16
  %0:2 = arith.mulsi_extended %one, %x : i16
  %1:2 = arith.mului_extended %x, %one : i16
  %2:2 = arith.addui_extended %x, %y : i16, i1
  return %0#1, %1#1, %2#0 : i16, i16, i16
}
