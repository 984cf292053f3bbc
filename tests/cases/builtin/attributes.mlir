// RUN: transformd opt -split-input-file
!wide = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1>
"x.aliases"() {
  a = tuple<!wide, memref<4xf32, affine_map<(i) -> (i + 2)>>, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8>,
  b = distinct[9]<>, c = distinct[7]<affine_set<(i) : (i >= 0)>>, d = distinct[8]<42>, e = distinct[8]<42>
} : () -> ()

// -----
"x.floats"() {
  too_large = [1.0e10 : f8E4M3FN, 1.0e10 : f4E2M1FN, 1.0e10 : f8E5M2FNUZ, 1.0e100 : f8E8M0FNU, 65520.0 : f16, 1.0e39 : f32],
  zeros = [0.0 : f8E8M0FNU, -0.0 : f8E4M3FNUZ, -0.0 : bf16, 0x1 : f32],
  tenths = [0.1 : f80, 0.1 : f128, 0.1 : tf32, 0.1 : bf16, 0.123456789 : f32, 0.123456789],
  leading_bit = [0x7FFF8000000000000000 : f80]
} : () -> ()

// -----
"x.elements"() {
  bits = [dense<"0x05"> : tensor<3xi1>, dense<"0xFF"> : tensor<30xi1>, dense<"0x05000000000000000000000010"> : tensor<101xi1>],
  hex = [dense<"0xFF01"> : tensor<2xi4>, dense<"0x0000803F"> : tensor<9xf32>, dense<[0x7FC00000, 1.]> : tensor<2xf32>],
  nested = [dense<[[1, -2], [255, 4]]> : tensor<2x2xi8>, dense<[[], []]> : tensor<2x0xi8>, dense<[1.5, 1.5]> : vector<2xbf16>],
  pairs = dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>,
  sparse = [sparse<[[0, 1], [1, 1]], [1.0, 2.0]> : tensor<2x2xf32>, sparse<> : tensor<2xi8>, sparse<1, 3> : tensor<4x4xi8>],
  strings = [dense<["a", "é\n"]> : tensor<2x!x.string>, dense<["a", "a"]> : tensor<2x!x.string>],
  typed = [array<i1: true, false>, array<f80: 1.0>, array<i8>]
} : () -> ()

// -----
"x.types"() {
  empty = [tensor<0xf8E4M3FN>, tensor<0xcomplex<f32>>, tensor<0x0x4xbf16>],
  spaces = [memref<2xf32, "shared">, memref<2xf32, 0>, memref<*xf32, 1 : i32>, memref<2xf32, {bank = 1}>],
  foreign = [#x<"text">, #x<pretty<1,  2>>, #x<not pretty>, #x.typed<(a) -> b> : i32, !x<bare>, #arith<fastmath<fast>>]
} : () -> ()

// -----
"x.weights"() {
  a = dense_resource<second> : tensor<2xi32>, b = dense_resource<"first one"> : tensor<i8>,
  c = dense_resource<__elided__> : tensor<4xf32>
} : () -> ()
{-#
  dialect_resources: {builtin: {"first one": "0x0100000007", unused: "0x0100000000", second: "0x04000000ab00000002000000"}},
  external_resources: {mlir_reproducer: {pipeline: "builtin.module(cse)", verify_each: true}}
#-}
"x.no_encoding"() : () -> tensor<4xf32, >
