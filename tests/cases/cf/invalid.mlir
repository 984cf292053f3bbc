// RUN: transformd opt -split-input-file -verify-diagnostics

func.func @f(%c: i1) {
  // expected-error @below {{branch has 0 operands for successor #0, but target block has 1}}
  cf.br ^next
^next(%x: i32):
  return
^end:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{type mismatch for bb argument #0 of successor #1}}
  cf.cond_br %c, ^end, ^next(%c : i1)
^next(%x: i32):
  return
^end:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{number of branch weights}}
  cf.cond_br %c weights([1]), ^end, ^end
^next(%x: i32):
  return
^end:
  return
}
