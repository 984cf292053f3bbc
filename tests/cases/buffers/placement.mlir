// RUN: transformd opt --buffer-hoisting --buffer-loop-hoisting --promote-buffers-to-stack=max-alloc-size-in-bytes=32
func.func @places(%c: i1, %n: index, %given: memref<4xf32>, %any: memref<*xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %chosen = scf.if %c -> memref<4xf32> {
    %0 = memref.alloc() : memref<4xf32>
    scf.yield %0 : memref<4xf32>
  } else {
    scf.yield %given : memref<4xf32>
  }
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %large = memref.alloc() : memref<9xf32>
      %sized = memref.alloc(%i) : memref<?xf32>
      %stack = memref.alloca() : memref<2xf32>
    }
  }
  scf.forall (%i) in (4) {
    %own = memref.alloc() : memref<4xindex>
    %wide = memref.alloc() : memref<3xvector<3xf32>>
  }
  %rank = memref.rank %any : memref<*xf32>
  %shape = memref.alloc(%rank) : memref<?xindex>
  return
}
