// RUN: transformd opt -split-input-file -verify-diagnostics
// REFERENCE: differs, mlir-opt adds a second error that names a C++ class
// expected-error @below {{unknown attribute `blok` in dialect `gpu`}}
module attributes {my.attribute = #gpu.blok<y>} {}
// -----
// expected-error @below {{MappingId to be one of: x, y, z, linear_dim_0}}
module attributes {my.attribute = #gpu.thread<zz>} {}
// -----
// expected-error @below {{expected '<'}}
module attributes {my.attribute = #gpu.thread} {}
// -----
// expected-error @below {{AddressSpace to be one of: global, workgroup, private}}
module attributes {my.attribute = #gpu.address_space<shared>} {}
// -----
// expected-error @below {{unknown type `token` in dialect `gpu`}}
module attributes {my.attribute = !gpu.token} {}
// -----
func.func @f(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  // expected-error @below {{expected memory space workgroup in attribution}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
      workgroup(%w : memref<4xf32, #gpu.address_space<private>>) {
    gpu.terminator
  }
  return
}
// -----
func.func @f(%m: memref<64x64xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  // expected-error @below {{needs to be named when marked 'async'}}
  gpu.launch async blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  return
}
