// RUN: transformd opt -canonicalize
// REFERENCE: differs, it moves the load past the store, and makes up a number for the poison

func.func @reads_before_the_store(%m: memref<5xf32>, %x: f32, %n: index) -> f32 {
  %snapshot = tensor.generate {
  ^bb0(%i: index):
    %v = memref.load %m[%i] : memref<5xf32>
    tensor.yield %v : f32
  } : tensor<5xf32>
  memref.store %x, %m[%n] : memref<5xf32>
  %0 = tensor.extract %snapshot[%n] : tensor<5xf32>
  return %0 : f32
}

func.func @poison() -> tensor<2xi16> {
  %p = ub.poison : i16
  %0 = tensor.from_elements %p, %p : tensor<2xi16>
  return %0 : tensor<2xi16>
}
