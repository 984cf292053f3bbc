// RUN: transformd opt -split-input-file -verify-diagnostics
func.func @f(%c: vector<3xf32>) {
  // expected-error @below {{dimension mismatch (3 vs. 4)}}
  %0 = vector.broadcast %c : vector<3xf32> to vector<3x4xf32>
  return
}

// -----

func.func @f(%w1: vector<[1]xf32>) {
  // expected-error @below {{dimension mismatch ([1] vs. [4])}}
  %0 = vector.broadcast %w1 : vector<[1]xf32> to vector<[4]xf32>
  return
}

// -----

func.func @f(%w: vector<[4]xf32>) {
  // expected-error @below {{has different number of scalable dims at source (1) and result (0)}}
  %0 = vector.shape_cast %w : vector<[4]xf32> to vector<2x2xf32>
  return
}

// -----

func.func @f(%c: vector<3xf32>) {
  // expected-error @below {{source/result bitwidth of the minor 1-D vectors must be equal}}
  %0 = vector.bitcast %c : vector<3xf32> to vector<3xf16>
  return
}

// -----

func.func @f(%m: vector<3x4xf32>) {
  // expected-error @below {{duplicate position index: 0}}
  %0 = vector.transpose %m, [0, 0] : vector<3x4xf32> to vector<3x3xf32>
  return
}

// -----

func.func @f(%r: vector<4xf32>, %c: vector<3xf32>) {
  // expected-error @below {{mask index #1 out of range}}
  %0 = vector.shuffle %r, %c [7] : vector<4xf32>, vector<3xf32>
  return
}

// -----

func.func @f(%c: vector<3xf32>) {
  // expected-error @below {{failed to verify that the trailing dimension of the source vector has an even number of elements}}
  %0:2 = vector.deinterleave %c : vector<3xf32> -> vector<1xf32>
  return
}

// -----

func.func @f(%m: vector<3x4xf32>) {
  // expected-error @below {{expected position attribute #1 to be a non-negative integer smaller than the corresponding vector dimension or poison (-1)}}
  %0 = vector.extract %m[3] : vector<4xf32> from vector<3x4xf32>
  return
}

// -----

func.func @f(%s: f32, %m: vector<3x4xf32>) {
  // expected-error @below {{expected position attribute rank to match the dest vector rank}}
  %0 = vector.insert %s, %m[0] : f32 into vector<3x4xf32>
  return
}

// -----

func.func @f(%w: vector<[4]xf32>) {
  // expected-error @below {{failed to verify that position is a multiple of the result length.}}
  %0 = vector.scalable.extract %w[1] : vector<2xf32> from vector<[4]xf32>
  return
}

// -----

func.func @f(%r: vector<4xf32>) {
  // expected-error @below {{expected sum(offsets, sizes) dimension 0 to be confined to [1, 5)}}
  %0 = vector.extract_strided_slice %r {offsets = [2], sizes = [3], strides = [1]} : vector<4xf32> to vector<3xf32>
  return
}

// -----

func.func @f(%c: vector<3xf32>, %m: vector<3x4xf32>) {
  // expected-error @below {{expected sum(offsets, source vector shape) dimension 1 to be confined to [1, 5)}}
  %0 = vector.insert_strided_slice %c, %m {offsets = [0, 2], strides = [1]} : vector<3xf32> into vector<3x4xf32>
  return
}

// -----

func.func @f(%r: vector<4xf32>) {
  // expected-error @below {{unsupported reduction type ''f32'' for kind 'xor'}}
  %0 = vector.reduction <xor>, %r : vector<4xf32> into f32
  return
}

// -----

func.func @f(%r: vector<4xf32>, %m: vector<3x4xf32>) {
  // expected-error @below {{destination type 'vector<4xf32>' is incompatible with source type 'vector<3x4xf32>'}}
  %0 = vector.multi_reduction <add>, %m, %r [1] : vector<3x4xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%r: vector<4xf32>, %w: vector<[4]xf32>) {
  // expected-error @below {{expected either both or only #2 operand dim to be scalable}}
  %0 = vector.outerproduct %w, %r : vector<[4]xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%c: vector<3xf32>, %m: vector<3x4xf32>) {
  // expected-error @below {{invalid contracting dimension map}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %m, %c, %c : vector<3x4xf32>, vector<3xf32> into vector<3xf32>
  return
}

// -----

func.func @f(%r: vector<4xf32>, %m: vector<3x4xf32>) {
  // expected-error @below {{invalid accumulator/result vector shape, expected: 'vector<3xf32>'}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %m, %r, %r : vector<3x4xf32>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{only supports 'none set' or 'all set' scalable dimensions}}
  %0 = vector.constant_mask [2] : vector<[4]xi1>
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @below {{must specify an operand for each result vector dimension}}
  %0 = vector.create_mask %i : vector<4x4xi1>
  return
}

// -----

func.func @f(%r: vector<4xf32>, %on: vector<4xi1>) {
  // expected-error @below {{expects a MaskableOpInterface within the mask region}}
  %0 = vector.mask %on { arith.negf %r : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}

// -----

func.func @f(%c: vector<3xf32>, %on: vector<4xi1>) {
  // expected-error @below {{expects a 'vector<3xi1>' mask for the maskable operation}}
  %0 = vector.mask %on { vector.reduction <add>, %c : vector<3xf32> into f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%s: f32, %i: index, %t: tensor<8x4xf32>) {
  // expected-error @below {{requires 2 indices}}
  %0 = vector.transfer_read %t[%i], %s : tensor<8x4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%s: f32, %i: index, %t: tensor<8x4xf32>) {
  // expected-error @below {{expects the in_bounds attr of same rank as permutation_map results: affine_map<(d0, d1) -> (d1)> vs inBounds of size: 2}}
  %0 = vector.transfer_read %t[%i, %i], %s {in_bounds = [true, true]} : tensor<8x4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%i: index, %r: vector<4xf32>, %b: memref<8x4xf32>) {
  // expected-error @below {{should not have broadcast dimensions}}
  vector.transfer_write %r, %b[%i, %i] {permutation_map = affine_map<(a, b) -> (0)>} : vector<4xf32>, memref<8x4xf32>
  return
}

// -----

func.func @f(%i: index, %c: vector<3xf32>, %on: vector<4xi1>, %row: memref<16xf32>) {
  // expected-error @below {{expected valueToStore shape to match mask shape}}
  vector.maskedstore %row[%i], %on, %c : memref<16xf32>, vector<4xi1>, vector<3xf32>
  return
}

// -----

func.func @f(%i: index, %c: vector<3xf32>, %on: vector<4xi1>, %at: vector<4xi32>, %row: memref<16xf32>) {
  // expected-error @below {{expected result dim to match indices dim}}
  %0 = vector.gather %row[%i][%at], %on, %c : memref<16xf32>, vector<4xi32>, vector<4xi1>, vector<3xf32> into vector<3xf32>
  return
}

// -----

func.func @f(%row: memref<16xf32>) {
  // expected-error @below {{expects concatenated result and operand shapes to be equal: 'memref<vector<8xf32>>'}}
  %0 = vector.type_cast %row : memref<16xf32> to memref<vector<8xf32>>
  return
}

// -----

func.func @f() {
  // expected-error @below {{result #0 must be vector of index values of ranks 1, but got 'vector<2x2xindex>'}}
  %0 = vector.step : vector<2x2xindex>
  return
}
