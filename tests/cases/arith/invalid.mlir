// RUN: transformd opt -split-input-file -verify-diagnostics

func.func @f(%a: f32) {
  // expected-error @below {{operand #0 must be signless-integer-like, but got 'f32'}}
  %0 = arith.muli %a, %a : f32
  return
}

// -----

func.func @f(%a: i8, %b: i16) {
  // expected-error @below {{requires the same type for all operands and results}}
  %0 = "arith.subi"(%a, %b) : (i8, i16) -> i8
  return
}

// -----

func.func @f(%a: i16) {
  // expected-error @below {{are cast incompatible}}
  %0 = arith.extui %a : i16 to i8
  return
}

// -----

func.func @f(%a: vector<2xi8>) {
  // expected-error @below {{requires the same shape}}
  %0 = arith.sitofp %a : vector<2xi8> to vector<3xf32>
  return
}

// -----

func.func @f(%a: index) {
  // expected-error @below {{are cast incompatible}}
  %0 = arith.index_cast %a : index to index
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @below {{result type has i1 element type and same shape}}
  %0 = "arith.cmpi"(%a, %a) <{predicate = 0}> : (i8, i8) -> vector<2xi1>
  return
}

// -----

func.func @f(%m: vector<2xi1>, %a: vector<3xi8>) {
  // expected-error @below {{condition is signless i1 or has matching shape}}
  %0 = arith.select %m, %a, %a : vector<2xi1>, vector<3xi8>
  return
}

// -----

func.func @f() {
  // expected-error @below {{integer return type must be signless}}
  %0 = arith.constant 1 : ui8
  return
}
