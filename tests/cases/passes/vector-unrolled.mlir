// RUN: transformd opt --lower-vector-mask --lower-vector-multi-reduction=lowering-strategy=inner-reduction --convert-vector-to-scf="lower-tensors full-unroll lower-scalable"

func.func @masked(%m: memref<?x?xf32>, %v: f32, %acc: vector<2xf32>) -> vector<2xf32> {
  %c0 = arith.constant 0 : index
  %mask = vector.constant_mask [2, 2] : vector<2x3xi1>
  %read = vector.mask %mask { vector.transfer_read %m[%c0, %c0], %v : memref<?x?xf32>, vector<2x3xf32> } : vector<2x3xi1> -> vector<2x3xf32>
  %sum = vector.multi_reduction <add>, %read, %acc [1] : vector<2x3xf32> to vector<2xf32>
  return %sum : vector<2xf32>
}

func.func @tensor(%t: tensor<?x?x?xf32>, %v: vector<2x2x3xf32>) -> tensor<?x?x?xf32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_write %v, %t[%c0, %c0, %c0] : vector<2x2x3xf32>, tensor<?x?x?xf32>
  return %r : tensor<?x?x?xf32>
}

func.func @print(%v: vector<2x2xi3>) {
  vector.print %v : vector<2x2xi3>
  return
}

func.func @columns(%v: vector<2x[4]xf32>, %m: memref<?x?xf32>, %i: index) {
  %t = vector.transpose %v, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  vector.transfer_write %t, %m[%i, %i] {in_bounds = [true, true]} : vector<[4]x2xf32>, memref<?x?xf32>
  return
}
