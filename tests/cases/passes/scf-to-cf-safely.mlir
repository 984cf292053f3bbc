// RUN: transformd opt --convert-scf-to-cf
// REFERENCE: differs, mlir-opt lets the counter wrap, and switches on 32 bits

// 120 + 40 wraps to -96, which is below the bound.
func.func @narrow_counter(%x: i8) -> i8 {
  %c0 = arith.constant 0 : i8
  %c40 = arith.constant 40 : i8
  %c127 = arith.constant 127 : i8
  %r = scf.for %i = %c0 to %c127 step %c40 iter_args(%s = %x) -> i8 : i8 {
    %t = arith.addi %s, %i : i8
    scf.yield %t : i8
  }
  return %r : i8
}

// The low 32 bits of the index are those of the case.
func.func @wide_index(%a: f32, %b: f32) -> f32 {
  %i = arith.constant 4294967298 : index
  %r = scf.index_switch %i -> f32
  case 2 { scf.yield %a : f32 }
  default { scf.yield %b : f32 }
  return %r : f32
}
