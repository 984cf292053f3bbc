// RUN: transformd opt -split-input-file -verify-diagnostics

func.func @f(%z: complex<f32>) {
  // expected-error @below {{casting bitwidths do not match}}
  %0 = complex.bitcast %z : complex<f32> to i32
  return
}

// -----

func.func @f() {
  // expected-error @below {{represented as array of two values}}
  %0 = complex.constant [1.0 : f32] : complex<f32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{element types ('f64', 'f64')}}
  %0 = complex.constant [1.0, 2.0] : complex<f32>
  return
}
