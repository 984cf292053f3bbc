// RUN: transformd opt -canonicalize
func.func @mask_of_vscale() -> vector<3x[4]xi1> {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %1 = vector.vscale
  %2 = arith.muli %1, %c4 : index
  %0 = vector.create_mask %c2, %2 : vector<3x[4]xi1>
  return %0 : vector<3x[4]xi1>
}

func.func @mask_of_rank_0() -> vector<i1> {
  %c2 = arith.constant 2 : index
  %0 = vector.create_mask %c2 : vector<i1>
  return %0 : vector<i1>
}

func.func @needless_mask(%s: f32, %i: index, %u: tensor<?x?xf32>) -> vector<4xf32> {
  %1 = vector.constant_mask [4] : vector<4xi1>
  %0 = vector.mask %1 { vector.transfer_read %u[%i, %i], %s : tensor<?x?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %0 : vector<4xf32>
}

func.func @empty_mask(%r: vector<4xf32>, %on: vector<4xi1>) -> vector<4xf32> {
  %1 = arith.negf %r : vector<4xf32>
  %0 = vector.mask %on, %r { vector.yield %1 : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %0 : vector<4xf32>
}

func.func @every_lane(%i: index, %r: vector<4xf32>, %row: memref<16xf32>) -> vector<4xf32> {
  %c1 = arith.constant 1 : index
  %1 = vector.constant_mask [4] : vector<4xi1>
  %0 = vector.expandload %row[%i], %1, %r : memref<16xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %row[%c1], %1, %0 {alignment = 8} : memref<16xf32>, vector<4xi1>, vector<4xf32>
  return %0 : vector<4xf32>
}

func.func @no_lane(%i: index, %r: vector<4xf32>, %row: memref<16xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %1 = vector.create_mask %c0 : vector<4xi1>
  %0 = vector.maskedload %row[%i], %1, %r : memref<16xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %row[%i], %1, %r : memref<16xf32>, vector<4xi1>, vector<4xf32>
  return %0 : vector<4xf32>
}

func.func @consecutive_lanes(%i: index, %r: vector<4xf32>, %on: vector<4xi1>, %b: memref<8x4xf32>, %row: memref<16xf32>) -> vector<4xf32> {
  %1 = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
  %0 = vector.gather %row[%i][%1], %on, %r : memref<16xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %b[%i, %i][%1], %on, %0 : memref<8x4xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  return %0 : vector<4xf32>
}

func.func @through_memref_cast(%i: index, %b: memref<8x4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %1 = memref.cast %b : memref<8x4xf32> to memref<?x?xf32>
  %0 = vector.load %1[%i, %i] : memref<?x?xf32>, vector<4xf32>
  vector.transfer_write %0, %1[%i, %c0] : vector<4xf32>, memref<?x?xf32>
  vector.store %0, %1[%c0, %i] : memref<?x?xf32>, vector<4xf32>
  return %0 : vector<4xf32>
}

func.func @casts_of_other_accesses(%i: index, %r: vector<4xf32>, %on: vector<4xi1>, %at: vector<4xi32>, %row: memref<16xf32>) -> vector<4xf32> {
  %1 = memref.cast %row : memref<16xf32> to memref<?xf32>
  %2 = vector.expandload %1[%i], %on, %r : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %0 = vector.gather %1[%i][%at], %on, %2 : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return %0 : vector<4xf32>
}

func.func @through_tensor_cast(%s: f32, %t: tensor<8x4xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %1 = tensor.cast %t : tensor<8x4xf32> to tensor<?x?xf32>
  %2 = vector.transfer_read %1[%c1, %c0], %s : tensor<?x?xf32>, vector<3x4xf32>
  %0 = vector.transfer_write %2, %1[%c6, %c0] : vector<3x4xf32>, tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

func.func @read_past_a_write(%s: f32, %r: vector<4xf32>, %t: tensor<8x4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %1 = vector.transfer_write %r, %t[%c0, %c0] : vector<4xf32>, tensor<8x4xf32>
  %2 = vector.transfer_write %r, %1[%c1, %c0] : vector<4xf32>, tensor<8x4xf32>
  %0 = vector.transfer_read %2[%c0, %c0], %s : tensor<8x4xf32>, vector<4xf32>
  return %0 : vector<4xf32>
}

func.func @read_as_broadcast(%s: f32, %r: vector<4xf32>, %t: tensor<8x4xf32>) -> vector<4x2xf32> {
  %c0 = arith.constant 0 : index
  %1 = vector.transfer_write %r, %t[%c0, %c0] : vector<4xf32>, tensor<8x4xf32>
  %0 = vector.transfer_read %1[%c0, %c0], %s {permutation_map = affine_map<(a, b) -> (b, 0)>} : tensor<8x4xf32>, vector<4x2xf32>
  return %0 : vector<4x2xf32>
}

func.func @read_of_padding(%on: vector<4xi1>, %t: tensor<8x4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %1 = arith.constant dense<0.0> : vector<4xf32>
  %2 = arith.constant 0.0 : f32
  %3 = vector.transfer_write %1, %t[%c0, %c0], %on : vector<4xf32>, tensor<8x4xf32>
  %0 = vector.transfer_read %3[%c0, %c0], %2, %on : tensor<8x4xf32>, vector<4xf32>
  return %0 : vector<4xf32>
}

func.func @overwritten(%i: index, %r: vector<4xf32>, %u: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %1 = vector.transfer_write %r, %u[%i, %c0] : vector<4xf32>, tensor<?x?xf32>
  %2 = vector.transfer_write %r, %1[%i, %c4] : vector<4xf32>, tensor<?x?xf32>
  %0 = vector.transfer_write %r, %2[%i, %c0] : vector<4xf32>, tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

func.func @written_back(%s: f32, %i: index, %u: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %1 = vector.transfer_read %u[%i, %i], %s : tensor<?x?xf32>, vector<4xf32>
  %0 = vector.transfer_write %1, %u[%i, %i] : vector<4xf32>, tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

func.func @write_into_destination(%i: index, %m: vector<3x4xf32>, %t: tensor<8x4xf32>) -> tensor<8x4xf32> {
  %c0 = arith.constant 0 : index
  %1 = tensor.empty() : tensor<3x4xf32>
  %2 = vector.transfer_write %m, %1[%c0, %c0] : vector<3x4xf32>, tensor<3x4xf32>
  %3 = tensor.extract_slice %2[0, 0] [%i, 4] [1, 1] : tensor<3x4xf32> to tensor<?x4xf32>
  %0 = tensor.insert_slice %3 into %t[%i, 0] [%i, 4] [1, 1] : tensor<?x4xf32> into tensor<8x4xf32>
  return %0 : tensor<8x4xf32>
}
