// RUN: transformd opt

func.func @loops(%n: index, %m: memref<?xf32>, %zero: f32) -> (f32, f32) {
  %sum = affine.for %i = max affine_map<()[s0] -> (0, s0 - 8)>()[%n] to %n step 2 iter_args(%acc = %zero) -> f32 {
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to min affine_map<(d0)[s0] -> (d0 + 2, s0)>(%i)[%n] {
      affine.store %acc, %m[%j floordiv 2 + symbol(%n)] : memref<?xf32>
    } {tag}
    %v = affine.if affine_set<(d0)[s0] : (d0 <= s0, d0 mod 4 == 0)>(%i)[%n] -> f32 {
      %x = affine.load %m[%i - 1] {tag} : memref<?xf32>
      affine.yield %x : f32
    } else {
      affine.yield %acc : f32
    }
    affine.yield %v : f32
  }
  %most = affine.parallel (%i, %j) = (max(0, %n - 4), symbol(%n)) to (10, min(%n, 5)) step (2, 1) reduce ("maximumf") -> f32 {
    %x = affine.load %m[%i + %j] : memref<?xf32>
    affine.yield %x : f32
  }
  return %sum, %most : f32, f32
}

func.func @memory(%a: memref<64xf32>, %b: memref<8xf32, 2>, %tag: memref<1xi32>, %n: index) {
  affine.dma_start %a[%n + 1], %b[symbol(%n)], %tag[0], %n, %n, %n : memref<64xf32>, memref<8xf32, 2>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  affine.prefetch %a[%n], write, locality<1>, instr : memref<64xf32>
  %v = affine.vector_load %a[%n * 4] : memref<64xf32>, vector<4xf32>
  affine.vector_store %v, %b[4] : memref<8xf32, 2>, vector<4xf32>
  return
}

func.func @digits(%x: index, %n: index) -> (index, index) {
  %d:3 = affine.delinearize_index %x into (%n, 4) : index, index, index
  %a = affine.linearize_index disjoint [%d#2, %d#1] by (4, %n) : index
  %b = affine.linearize_index [%d#0, %d#1] by (7) : index
  return %a, %b : index, index
}
