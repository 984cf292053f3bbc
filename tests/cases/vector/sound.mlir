// RUN: transformd opt -canonicalize
// REFERENCE: differs, mlir-opt changes what these compute, or leaves invalid IR
func.func @lane_off_keeps_accumulator(%r: vector<4xf32>, %col: vector<4x1xf32>, %onc: vector<4x1xi1>) -> vector<4xf32> {
  %0 = vector.mask %onc { vector.multi_reduction <add>, %col, %r [1] : vector<4x1xf32> to vector<4xf32> } : vector<4x1xi1> -> vector<4xf32>
  return %0 : vector<4xf32>
}

func.func @scalable_row_may_overrun(%s: f32, %row: memref<16xf32>) -> vector<[4]xf32> {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_read %row[%c0], %s : memref<16xf32>, vector<[4]xf32>
  return %0 : vector<[4]xf32>
}

func.func @scalable_one_is_many(%w1: vector<[1]xf32>) -> f32 {
  %0 = vector.reduction <add>, %w1 : vector<[1]xf32> into f32
  return %0 : f32
}

func.func @masked_read_pads(%s: f32, %r: vector<4xf32>, %on: vector<4xi1>, %t: tensor<8x4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %1 = vector.transfer_write %r, %t[%c0, %c0] : vector<4xf32>, tensor<8x4xf32>
  %0 = vector.mask %on { vector.transfer_read %1[%c0, %c0], %s : tensor<8x4xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %0 : vector<4xf32>
}

func.func @columns_overlap(%s: f32, %r: vector<4xf32>, %t: tensor<8x4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %1 = vector.transfer_write %r, %t[%c0, %c0] {permutation_map = affine_map<(a, b) -> (a)>} : vector<4xf32>, tensor<8x4xf32>
  %2 = vector.transfer_write %r, %1[%c1, %c0] {permutation_map = affine_map<(a, b) -> (a)>} : vector<4xf32>, tensor<8x4xf32>
  %0 = vector.transfer_read %2[%c0, %c0], %s {permutation_map = affine_map<(a, b) -> (a)>} : tensor<8x4xf32>, vector<4xf32>
  return %0 : vector<4xf32>
}

func.func @cast_regroups_repeats(%col: vector<4x1xf32>) -> vector<4x4xf32> {
  %1 = vector.broadcast %col : vector<4x1xf32> to vector<2x4x2xf32>
  %0 = vector.shape_cast %1 : vector<2x4x2xf32> to vector<4x4xf32>
  return %0 : vector<4x4xf32>
}

func.func @slice_reaches_into_insert(%one: vector<1xf32>, %r: vector<4xf32>, %c: vector<3xf32>) -> vector<2xf32> {
  %1 = vector.insert_strided_slice %c, %r {offsets = [0], strides = [1]} : vector<3xf32> into vector<4xf32>
  %2 = vector.insert_strided_slice %one, %1 {offsets = [1], strides = [1]} : vector<1xf32> into vector<4xf32>
  %0 = vector.extract_strided_slice %2 {offsets = [0], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return %0 : vector<2xf32>
}

func.func @product_is_no_sum(%at: vector<4xi32>, %mi: vector<3x4xi32>, %ci: vector<3xi32>) -> vector<3xi32> {
  %1 = arith.constant dense<0> : vector<3xi32>
  %2 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"], kind = #vector.kind<mul>} %mi, %at, %1 : vector<3x4xi32>, vector<4xi32> into vector<3xi32>
  %0 = arith.addi %ci, %2 : vector<3xi32>
  return %0 : vector<3xi32>
}

func.func @extract_of_scalable_broadcast(%one: vector<1xf32>) -> vector<[1]xf32> {
  %1 = vector.broadcast %one : vector<1xf32> to vector<2x[1]xf32>
  %0 = vector.extract %1[1] : vector<[1]xf32> from vector<2x[1]xf32>
  return %0 : vector<[1]xf32>
}

func.func @masked_write_of_cast(%i: index, %r: vector<4xf32>, %on: vector<4xi1>, %t: tensor<8x4xf32>) -> tensor<?x?xf32> {
  %1 = tensor.cast %t : tensor<8x4xf32> to tensor<?x?xf32>
  %0 = vector.mask %on { vector.transfer_write %r, %1[%i, %i] : vector<4xf32>, tensor<?x?xf32> } : vector<4xi1> -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

func.func @only_lane_may_be_off(%one: vector<1xf32>, %on: vector<1xi1>) -> f32 {
  %0 = vector.mask %on { vector.reduction <add>, %one : vector<1xf32> into f32 } : vector<1xi1> -> f32
  return %0 : f32
}
