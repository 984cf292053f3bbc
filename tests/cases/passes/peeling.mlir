// RUN: transformd opt --scf-for-loop-peeling --scf-for-loop-canonicalization --scf-forall-to-parallel --canonicalize

func.func @tiles(%x: index, %m: memref<3xindex>) -> index {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %r = scf.for %i = %c0 to %c10 step %c4 iter_args(%a = %x) -> index {
    %inner = scf.for %j = %c0 to %c10 step %c4 iter_args(%b = %a) -> index {
      %size = affine.min affine_map<(j)[n] -> (4, n - j)>(%j)[%c10]
      %sum = arith.addi %b, %size : index
      scf.yield %sum : index
    }
    scf.yield %inner : index
  }
  scf.forall (%i) in (3) { memref.store %r, %m[%i] : memref<3xindex> }
  return %r : index
}
