// RUN: transformd opt -canonicalize
func.func @extract_past_insert_and_transpose(%s: f32, %i: index, %r: vector<4xf32>, %m: vector<3x4xf32>) -> f32 {
  %c2 = arith.constant 2 : index
  %1 = vector.insert %r, %m[1] : vector<4xf32> into vector<3x4xf32>
  %2 = vector.insert %s, %1[%i, 0] : f32 into vector<3x4xf32>
  %3 = vector.transpose %2, [1, 0] : vector<3x4xf32> to vector<4x3xf32>
  %0 = vector.extract %3[%c2, 1] : f32 from vector<4x3xf32>
  return %0 : f32
}

func.func @extract_of_reshaped_slice(%m: vector<3x4xf32>) -> f32 {
  %1 = vector.extract_strided_slice %m {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]} : vector<3x4xf32> to vector<2x2xf32>
  %2 = vector.shape_cast %1 : vector<2x2xf32> to vector<4xf32>
  %0 = vector.extract %2[3] : f32 from vector<4xf32>
  return %0 : f32
}

func.func @extract_of_inserted_slice(%c: vector<3xf32>, %m: vector<3x4xf32>) -> f32 {
  %1 = vector.insert_strided_slice %c, %m {offsets = [2, 1], strides = [1]} : vector<3xf32> into vector<3x4xf32>
  %0 = vector.extract %1[2, 2] : f32 from vector<3x4xf32>
  return %0 : f32
}

func.func @extract_of_shuffle(%r: vector<4xf32>, %c: vector<3xf32>) -> f32 {
  %1 = vector.shuffle %r, %c [0, 5] : vector<4xf32>, vector<3xf32>
  %0 = vector.extract %1[1] : f32 from vector<2xf32>
  return %0 : f32
}

func.func @extract_of_broadcast(%i: index, %col: vector<4x1xf32>) -> f32 {
  %1 = vector.broadcast %col : vector<4x1xf32> to vector<2x4x3xf32>
  %0 = vector.extract %1[1, %i, 2] : f32 from vector<2x4x3xf32>
  return %0 : f32
}

func.func @extract_of_mask(%i: index) -> vector<[4]xi1> {
  %c2 = arith.constant 2 : index
  %1 = vector.create_mask %c2, %i : vector<3x[4]xi1>
  %0 = vector.extract %1[1] : vector<[4]xi1> from vector<3x[4]xi1>
  return %0 : vector<[4]xi1>
}

func.func @extract_of_constant() -> vector<2xi32> {
  %1 = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %0 = vector.extract %1[1] : vector<2xi32> from vector<2x2xi32>
  return %0 : vector<2xi32>
}

func.func @inserts_cover(%s: f32, %c: vector<3xf32>) -> vector<2x3xf32> {
  %1 = ub.poison : vector<2x3xf32>
  %2 = vector.insert %c, %1[0] : vector<3xf32> into vector<2x3xf32>
  %3 = vector.insert %c, %2[1] : vector<3xf32> into vector<2x3xf32>
  %0 = vector.insert %s, %3[0, 1] : f32 into vector<2x3xf32>
  return %0 : vector<2x3xf32>
}

func.func @insert_into_rank_0(%s: f32, %z: vector<f32>) -> vector<f32> {
  %0 = vector.insert %s, %z[] : f32 into vector<f32>
  return %0 : vector<f32>
}

func.func @inserted_constants() -> vector<2x3xi32> {
  %1 = arith.constant dense<0> : vector<2x3xi32>
  %2 = arith.constant dense<[7, 8]> : vector<2xi32>
  %0 = vector.insert_strided_slice %2, %1 {offsets = [1, 1], strides = [1]} : vector<2xi32> into vector<2x3xi32>
  return %0 : vector<2x3xi32>
}

func.func @elements_of_a_row(%m: vector<3x4xf32>) -> vector<2x2xf32> {
  %1 = vector.extract %m[1, 0] : f32 from vector<3x4xf32>
  %2 = vector.extract %m[1, 1] : f32 from vector<3x4xf32>
  %3 = vector.extract %m[1, 2] : f32 from vector<3x4xf32>
  %4 = vector.extract %m[1, 3] : f32 from vector<3x4xf32>
  %0 = vector.from_elements %1, %2, %3, %4 : vector<2x2xf32>
  return %0 : vector<2x2xf32>
}

func.func @elements_transposed(%s: f32, %c: vector<3xf32>) -> vector<2x2xf32> {
  %1 = vector.broadcast %c : vector<3xf32> to vector<2x3xf32>
  %2:6 = vector.to_elements %1 : vector<2x3xf32>
  %3 = vector.from_elements %2#0, %s, %2#4, %2#5 : vector<2x2xf32>
  %0 = vector.transpose %3, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  return %0 : vector<2x2xf32>
}

func.func @slice_of_slice(%m: vector<3x4xf32>) -> vector<2x2xf32> {
  %1 = vector.extract_strided_slice %m {offsets = [1, 1], sizes = [2, 3], strides = [1, 1]} : vector<3x4xf32> to vector<2x3xf32>
  %0 = vector.extract_strided_slice %1 {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x3xf32> to vector<2x2xf32>
  return %0 : vector<2x2xf32>
}

func.func @slice_of_broadcast(%r: vector<4xf32>) -> vector<2x2xf32> {
  %1 = vector.broadcast %r : vector<4xf32> to vector<3x4xf32>
  %0 = vector.extract_strided_slice %1 {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<3x4xf32> to vector<2x2xf32>
  return %0 : vector<2x2xf32>
}

func.func @slice_of_one_row(%m: vector<3x4xf32>) -> vector<1x4xf32> {
  %0 = vector.extract_strided_slice %m {offsets = [1], sizes = [1], strides = [1]} : vector<3x4xf32> to vector<1x4xf32>
  return %0 : vector<1x4xf32>
}

func.func @cast_of_broadcast(%c: vector<3xf32>) -> vector<2x2x3xf32> {
  %1 = vector.broadcast %c : vector<3xf32> to vector<4x3xf32>
  %0 = vector.shape_cast %1 : vector<4x3xf32> to vector<2x2x3xf32>
  return %0 : vector<2x2x3xf32>
}

func.func @transpose_of_broadcast(%c: vector<3xf32>) -> vector<4x2x3xf32> {
  %1 = vector.broadcast %c : vector<3xf32> to vector<2x4x3xf32>
  %0 = vector.transpose %1, [1, 0, 2] : vector<2x4x3xf32> to vector<4x2x3xf32>
  return %0 : vector<4x2x3xf32>
}

func.func @transpose_of_scalable_one(%w: vector<[4]xf32>) -> vector<4x[1]xf32> {
  %1 = vector.shape_cast %w : vector<[4]xf32> to vector<[1]x4xf32>
  %0 = vector.transpose %1, [1, 0] : vector<[1]x4xf32> to vector<4x[1]xf32>
  return %0 : vector<4x[1]xf32>
}

func.func @widened_splat() -> vector<2xi32> {
  %1 = arith.constant dense<-2> : vector<8xi8>
  %0 = vector.bitcast %1 : vector<8xi8> to vector<2xi32>
  return %0 : vector<2xi32>
}

func.func @bitcast_and_back(%r: vector<4xf32>) -> vector<4xf32> {
  %1 = vector.bitcast %r : vector<4xf32> to vector<16xi8>
  %0 = vector.bitcast %1 : vector<16xi8> to vector<4xf32>
  return %0 : vector<4xf32>
}

func.func @shuffle_as_interleave(%c: vector<3xf32>) -> vector<6xf32> {
  %0 = vector.shuffle %c, %c [0, 3, 1, 4, 2, 5] : vector<3xf32>, vector<3xf32>
  return %0 : vector<6xf32>
}

func.func @step_at_bound() -> vector<4xi1> {
  %1 = vector.step : vector<4xindex>
  %2 = arith.constant dense<3> : vector<4xindex>
  %3 = arith.cmpi ule, %1, %2 : vector<4xindex>
  %4 = arith.cmpi ult, %1, %2 : vector<4xindex>
  %0 = arith.andi %3, %4 : vector<4xi1>
  return %0 : vector<4xi1>
}

func.func @step_past_bound() -> vector<4xi1> {
  %1 = vector.step : vector<4xindex>
  %2 = arith.constant dense<4> : vector<4xindex>
  %0 = arith.cmpi eq, %1, %2 : vector<4xindex>
  return %0 : vector<4xi1>
}

func.func @step_signed() -> vector<4xi1> {
  %1 = vector.step : vector<4xindex>
  %2 = arith.constant dense<9> : vector<4xindex>
  %0 = arith.cmpi slt, %1, %2 : vector<4xindex>
  return %0 : vector<4xi1>
}

func.func @reduce_one(%s: f32, %one: vector<1xf32>, %on1: vector<1xi1>) -> f32 {
  %0 = vector.mask %on1 { vector.reduction <mul>, %one, %s fastmath<nsz> : vector<1xf32> into f32 } : vector<1xi1> -> f32
  return %0 : f32
}

func.func @reduce_unit_axis(%r: vector<4xf32>, %col: vector<4x1xf32>) -> vector<4xf32> {
  %0 = vector.multi_reduction <maximumf>, %col, %r [1] : vector<4x1xf32> to vector<4xf32>
  return %0 : vector<4xf32>
}

func.func @add_into_contraction(%at: vector<4xi32>, %mi: vector<3x4xi32>, %ci: vector<3xi32>) -> vector<3xi32> {
  %1 = arith.constant dense<0> : vector<3xi32>
  %2 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %mi, %at, %1 : vector<3x4xi32>, vector<4xi32> into vector<3xi32>
  %0 = arith.addi %ci, %2 : vector<3xi32>
  return %0 : vector<3xi32>
}
