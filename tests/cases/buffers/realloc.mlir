// RUN: transformd opt --expand-realloc --optimize-allocation-liveness
func.func @static(%old: memref<2xf32>, %any: memref<?xf32>) -> (memref<4xf32>, memref<4xf32>) {
  %0 = memref.realloc %old {alignment = 8} : memref<2xf32> to memref<4xf32>
  %1 = memref.realloc %any : memref<?xf32> to memref<4xf32>
  return %0, %1 : memref<4xf32>, memref<4xf32>
}

func.func @late(%a: memref<4xf32>) {
  %0 = memref.alloc() : memref<4xf32>
  %view = memref.cast %0 : memref<4xf32> to memref<?xf32>
  memref.copy %a, %view : memref<4xf32> to memref<?xf32>
  %1 = memref.alloc() : memref<4xf32>
  memref.copy %a, %1 : memref<4xf32> to memref<4xf32>
  memref.dealloc %0 : memref<4xf32>
  memref.dealloc %1 : memref<4xf32>
  return
}
