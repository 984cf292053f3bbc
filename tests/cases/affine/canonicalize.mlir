// RUN: transformd opt -canonicalize -allow-unregistered-dialect

func.func @chains(%a: index, %b: index) -> (index, index, index, index) {
  %c3 = arith.constant 3 : index
  %0 = affine.apply affine_map<(d0)[s0] -> (d0 * 2 + s0)>(%a)[%c3]
  %1 = affine.apply affine_map<(d0, d1) -> (d1 * 16 + d0 mod 4 - d1 * 8)>(%0, %b)
  %2 = affine.min affine_map<(d0, d1) -> (d1, 8, d0, 8)>(%0, %b)
  %3 = affine.min affine_map<(d0, d1) -> (d0, d1 - 1)>(%2, %a)
  %4 = affine.apply affine_map<()[s0, s1] -> ((s0 * s1 + s1 * 2) floordiv s1)>()[%a, %b]
  %5 = affine.apply affine_map<()[s0, s1] -> ((s0 - s0 mod s1) mod s1)>()[%a, %b]
  return %1, %3, %4, %5 : index, index, index, index
}

func.func @constants() -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %most = arith.constant 9223372036854775807 : index
  %0 = affine.apply affine_map<()[s0] -> (4 floordiv s0)>()[%c0]
  %1 = affine.apply affine_map<()[s0] -> (s0 * 4)>()[%most]
  %2 = affine.max affine_map<(d0) -> ((d0 - 7) floordiv 2, (d0 - 7) mod 4)>(%c0)
  return %0, %1, %2 : index, index, index
}

func.func @loop_ranges(%m: memref<8x8xf32>, %x: f32) {
  %view = memref.cast %m : memref<8x8xf32> to memref<?x?xf32>
  affine.for %i = 0 to 64 step 8 {
    affine.for %j = 0 to min affine_map<(d0) -> (8, 100 - d0)>(%i) {
      affine.store %x, %view[(%i + %j) floordiv 8, (%i + %j) mod 8] : memref<?x?xf32>
    }
  }
  return
}

func.func @idle_loops(%a: f32, %b: f32, %n: index) -> (f32, f32, f32) {
  %0 = affine.for %i = 4 to 4 iter_args(%x = %a) -> f32 {
    %y = "test.work"(%x) : (f32) -> f32
    affine.yield %y : f32
  }
  %1 = affine.for %i = 0 to 4 iter_args(%x = %a) -> f32 {
    affine.yield %b : f32
  }
  %2 = affine.for %i = 0 to %n iter_args(%x = %a) -> f32 {
    affine.yield %b : f32
  }
  return %0, %1, %2 : f32, f32, f32
}

func.func @conditions(%n: index) {
  %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%n)
  affine.if affine_set<(d0) : (d0 >= 0)>(%next) {
    "test.kept"() : () -> ()
  } else {
  }
  affine.if affine_set<() : (1 == 0)>() {
    "test.dropped"() : () -> ()
  } else {
    "test.inlined"() : () -> ()
  }
  affine.parallel (%i) = (0) to (%next) {
    "test.use"(%i) : (index) -> ()
  }
  return
}

memref.global "private" constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>

func.func @constant_table() -> i32 {
  %m = memref.get_global @table : memref<2x2xi32>
  %0 = affine.load %m[1, 0] : memref<2x2xi32>
  return %0 : i32
}

func.func @digits(%x: index, %y: index, %n: index) {
  %d:4 = affine.delinearize_index %x into (2, 3, 1, %n) : index, index, index, index
  %run = affine.linearize_index [%y, %d#1, %d#3] by (3, %n) : index
  %joined = affine.linearize_index disjoint [%x, %y] by (5, 32) : index
  %e:3 = affine.delinearize_index %joined into (5, 4, 8) : index, index, index
  %f:2 = affine.delinearize_index %y into (4, 8) : index, index
  %whole = affine.apply affine_map<(d0, d1) -> (d0 * 8 + d1 + 1)>(%f#0, %f#1)
  "test.use"(%d#0, %d#2, %run, %e#0, %e#1, %e#2, %whole) : (index, index, index, index, index, index, index) -> ()
  return
}
