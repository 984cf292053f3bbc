// RUN: transformd opt --inline
// REFERENCE: differs, with mlir-opt each iteration takes more stack

func.func private @use(memref<256xf32>)

func.func private @with_scratch() {
  %m = memref.alloca() : memref<256xf32>
  call @use(%m) : (memref<256xf32>) -> ()
  return
}

func.func @loop(%n: index) {
  affine.for %i = 0 to %n {
    func.call @with_scratch() : () -> ()
    memref.alloca_scope {
      %m = memref.alloca() : memref<256xf32>
      func.call @use(%m) : (memref<256xf32>) -> ()
    }
  }
  return
}
