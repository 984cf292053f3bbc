// RUN: transformd opt --buffer-deallocation-pipeline --convert-bufferization-to-memref
!m = memref<4xf32>
func.func private @use(!m)

func.func @swaps(%n: index, %given: !m) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = memref.alloc() : !m
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %first, %b = %given) -> (!m, !m) {
    %new = memref.alloc() : !m
    memref.copy %b, %new : !m to !m
    func.call @use(%a) : (!m) -> ()
    scf.yield %new, %a : !m, !m
  }
  return %r#1 : !m
}

func.func @branches(%c: i1, %given: !m) {
  cf.cond_br %c, ^fresh, ^join(%given : !m)
^fresh:
  %new = memref.alloc() : !m
  func.call @use(%new) : (!m) -> ()
  cf.br ^join(%new : !m)
^join(%either: !m):
  func.call @use(%either) : (!m) -> ()
  return
}

func.func @grows(%n: index) -> memref<?xf32> {
  %small = memref.alloc() : !m
  func.call @use(%small) : (!m) -> ()
  %large = memref.realloc %small(%n) : !m to memref<?xf32>
  return %large : memref<?xf32>
}

func.func @unranked(%given: memref<*xf32>) -> memref<*xf32> {
  return %given : memref<*xf32>
}
