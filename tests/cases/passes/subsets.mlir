// RUN: transformd opt --loop-invariant-subset-hoisting --fold-tensor-subset-ops --fold-memref-alias-ops --scf-forall-to-for

func.func @hoisted(%t: tensor<8xf32>) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %t) -> tensor<8xf32> {
    %part = tensor.extract_slice %x[2] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %twice = arith.addf %part, %part : tensor<4xf32>
    %y = tensor.insert_slice %twice into %x[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
    scf.yield %y : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}

func.func @folded(%t: tensor<8xf32>, %m: memref<8xf32>, %v: f32) -> vector<2xf32> {
  %c1 = arith.constant 1 : index
  %part = tensor.extract_slice %t[2] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %read = vector.transfer_read %part[%c1], %v {in_bounds = [true]} : tensor<4xf32>, vector<2xf32>
  %view = memref.subview %m[1] [3] [2] : memref<8xf32> to memref<3xf32, strided<[2], offset: 1>>
  scf.forall (%i) in (3) { memref.store %v, %view[%i] : memref<3xf32, strided<[2], offset: 1>> }
  return %read : vector<2xf32>
}
