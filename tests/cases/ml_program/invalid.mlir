// RUN: transformd opt -split-input-file -verify-diagnostics

// expected-error @below {{immutable global must have an initial value}}
ml_program.global private @g : i32

// -----

ml_program.global private @g(1 : i32) : i32
ml_program.func @f(%x: i32) {
  // expected-error @below {{cannot store to an immutable global @g}}
  ml_program.global_store @g = %x : i32
  ml_program.return
}

// -----

ml_program.global private @g(1 : i32) : i32
ml_program.func @f(%x: i32) {
  // expected-error @below {{cannot load from global typed 'i32' as 'f32'}}
  %0 = ml_program.global_load_const @g : f32
  ml_program.return
}

// -----

ml_program.global private @g(1 : i32) : i32
ml_program.func @f(%x: i32) {
  // expected-error @below {{undefined global: @h}}
  %0 = ml_program.global_load @h : i32
  ml_program.return
}
