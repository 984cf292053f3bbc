// RUN: transformd opt "--buffer-results-to-out-params=hoist-static-allocs hoist-dynamic-allocs add-result-attr modify-public-functions"
!open = memref<2xf32, strided<[?], offset: ?>>
func.func private @external() -> memref<2xf32>

func.func private @three(%c: i1 {my.flag}, %n: index) -> (memref<?xf32> {my.tag}, i1, !open) {
  %0 = memref.alloc(%n) : memref<?xf32>
  %1 = func.call @external() : () -> memref<2xf32>
  %2 = memref.cast %1 : memref<2xf32> to !open
  return %0, %c, %2 : memref<?xf32>, i1, !open
}

func.func @public(%c: i1, %n: index) -> !open {
  %r:3 = func.call @three(%c, %n) : (i1, index) -> (memref<?xf32>, i1, !open)
  return %r#2 : !open
}
