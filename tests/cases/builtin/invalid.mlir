// RUN: transformd opt -split-input-file -verify-diagnostics
// expected-error @below {{integer constant out of range for type}}
#bad = dense<[1, 300]> : tensor<2xi8>

// -----
// expected-error @below {{expected unsigned integer elements}}
#bad = dense<[1, -3]> : tensor<2xui8>

// -----
// expected-error @below {{ranks are not consistent}}
#bad = dense<[[1], 2]> : tensor<2x1xi8>

// -----
// expected-error @below {{inferred shape of elements literal ([1, 2]) does not match type ([2, 1])}}
#bad = dense<[[1, 2]]> : tensor<2x1xi8>

// -----
// expected-error @below {{expected integer elements}}
#bad = dense<[1.0, 2.0]> : tensor<2xi8>

// -----
// expected-error @below {{elements hex data size is invalid}}
#bad = dense<"0x010203"> : tensor<2xi8>

// -----
// expected-error @below {{expected string containing hex digits}}
#bad = dense<"0x1"> : tensor<2xi8>

// -----
// expected-error @below {{expected string token, got 1}}
#bad = dense<1> : tensor<2x!x.string>

// -----
// expected-error @below {{sparse index #0 is not contained}}
#bad = sparse<[[5]], [1]> : tensor<2xi8>

// -----
// expected-error @below {{does not match previous definition: 1 : i64}}
#bad = [distinct[0]<1>, distinct[0]<2>]

// -----
// expected-error @below {{unsupported memory space}}
#bad = memref<2xf32, [1]>

// -----
// expected-error @below {{unknown attribute `fastmat` in dialect `arith`}}
#bad = #arith.fastmat<fast>

// -----
// expected-error @below {{provides no type parsing hook}}
#bad = !arith.int

// -----
// expected-error @below {{unbalanced '(' character}}
#bad = #x.y<(]>

// -----
"x.op"() : () -> () loc(#never) // expected-error-re {{location alias was {{[[:alpha:]]+}} defined}}

// -----
func.func @first() -> i1 {
  return
  // expected-error @above {{has 0 operands}}
}
func.func @second(%a: i1) {
  // expected-error @+1 {{has 1 operands}}
  return %a : i1
}

// -----
// expected-note @below {{previously referenced here}}
func.func @shadow(%i: index) {
  // expected-error @below {{region entry argument '%i' is already in use}}
  affine.for %i = 0 to 4 {}
  return
}

// -----
func.func @not_an_array(%v: vector<2xf32>) {
  // expected-error @below {{expected '['}}
  %0 = vector.shuffle %v, %v f16 : vector<2xf32>, vector<2xf32>
  return
}
