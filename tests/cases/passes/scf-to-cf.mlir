// RUN: transformd opt --convert-scf-to-cf

func.func @nest(%c: i1, %m: memref<6xf32>, %v: f32) -> (index, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %count = scf.for %i = %c0 to %c6 step %c1 iter_args(%x = %c0) -> index {
    %y = scf.index_switch %i -> index
    case 2 { scf.yield %c6 : index }
    default { scf.yield %x : index }
    %z = scf.if %c -> index { scf.yield %y : index } else { scf.yield %i : index }
    scf.if %c { memref.store %v, %m[%i] : memref<6xf32> }
    scf.yield %z : index
  }
  %up = scf.while (%x = %count) : (index) -> index {
    %go = arith.cmpi slt, %x, %c6 : index
    scf.condition(%go) %x : index
  } do {
  ^bb0(%y: index):
    %next = arith.addi %y, %c1 : index
    scf.yield %next : index
  }
  %once_more = scf.while (%x = %up) : (index) -> index {
    %go = arith.cmpi sle, %x, %c6 : index
    %next = arith.addi %x, %c1 : index
    scf.condition(%go) %next : index
  } do {
  ^bb0(%y: index):
    scf.yield %y : index
  }
  %chosen = scf.execute_region -> index {
    cf.cond_br %c, ^yes, ^no
  ^yes:
    scf.yield %once_more : index
  ^no:
    scf.yield %count : index
  }
  %sum = scf.parallel (%i, %j) = (%c0, %c0) to (%c6, %c6) step (%c1, %c1) init(%v) -> f32 {
    %l = memref.load %m[%j] : memref<6xf32>
    scf.reduce(%l : f32) {
    ^bb0(%a: f32, %b: f32):
      %s = arith.addf %a, %b : f32
      scf.reduce.return %s : f32
    }
  }
  scf.forall (%i) in (3) { memref.store %sum, %m[%i] : memref<6xf32> }
  scf.forall () in () { scf.if %c { memref.store %v, %m[%c1] : memref<6xf32> } }
  return %chosen, %sum : index, f32
}
