// RUN: transformd opt -canonicalize

func.func @inserts(%row: vector<4xf32>, %one: vector<1x4xf32>, %other: vector<4xf32>, %s: f32, %t: f32)
    -> (vector<1x4xf32>, vector<4xf32>, vector<2xi32>, vector<4xf32>, vector<4xf32>) {
  %0 = vector.insert %row, %one [0] : vector<4xf32> into vector<1x4xf32>
  %1 = vector.insert %row, %other [] : vector<4xf32> into vector<4xf32>
  %pair = arith.constant dense<[1, 2]> : vector<2xi32>
  %seven = arith.constant 7 : i32
  %2 = vector.insert %seven, %pair [1] : i32 into vector<2xi32>
  %splat = vector.broadcast %s : f32 to vector<4xf32>
  %3 = vector.shuffle %splat, %splat [0, 5, 2, 2] : vector<4xf32>, vector<4xf32>
  %first = vector.insert %s, %row [2] : f32 into vector<4xf32>
  %4 = vector.insert %t, %first [2] : f32 into vector<4xf32>
  return %0, %1, %2, %3, %4 : vector<1x4xf32>, vector<4xf32>, vector<2xi32>, vector<4xf32>, vector<4xf32>
}

func.func @elements(%pair: vector<2xf32>, %s: f32, %t: f32, %square: vector<2x2xf32>)
    -> (f32, vector<2xf32>, vector<2xf32>, vector<2xf32>, vector<4xf32>) {
  %made = vector.from_elements %s, %t : vector<2xf32>
  %0:2 = vector.to_elements %made : vector<2xf32>
  %lanes:2 = vector.to_elements %pair : vector<2xf32>
  %1 = vector.from_elements %lanes#0, %lanes#1 : vector<2xf32>
  %2 = vector.extract %pair[] : vector<2xf32> from vector<2xf32>
  %four = vector.from_elements %s, %t, %t, %s : vector<2x2xf32>
  %3 = vector.extract %four[1] : vector<2xf32> from vector<2x2xf32>
  %flat = vector.shape_cast %square : vector<2x2xf32> to vector<1x4xf32>
  %4 = vector.extract %flat[0] : vector<4xf32> from vector<1x4xf32>
  return %0#1, %1, %2, %3, %4 : f32, vector<2xf32>, vector<2xf32>, vector<2xf32>, vector<4xf32>
}

func.func @broadcasts(%row: vector<4xf32>, %one: vector<1x4xf32>) -> (vector<3x2x4xf32>, vector<2x3x4xf32>, vector<2x4xf32>) {
  %rows = vector.broadcast %row : vector<4xf32> to vector<2x4xf32>
  %0 = vector.broadcast %rows : vector<2x4xf32> to vector<3x2x4xf32>
  %flat = vector.shape_cast %one : vector<1x4xf32> to vector<4xf32>
  %1 = vector.broadcast %flat : vector<4xf32> to vector<2x3x4xf32>
  %ones = arith.constant dense<1.0> : vector<4x2xf32>
  %2 = vector.transpose %ones, [1, 0] : vector<4x2xf32> to vector<2x4xf32>
  return %0, %1, %2 : vector<3x2x4xf32>, vector<2x3x4xf32>, vector<2x4xf32>
}

func.func @reshapes(%x: vector<2x3x4xf32>, %square: vector<2x2xf32>)
    -> (vector<2x2xf32>, vector<24xf32>, vector<4x1xf32>, vector<4x3x2xf32>) {
  %0 = vector.transpose %square, [0, 1] : vector<2x2xf32> to vector<2x2xf32>
  %rows = vector.shape_cast %x : vector<2x3x4xf32> to vector<6x4xf32>
  %1 = vector.shape_cast %rows : vector<6x4xf32> to vector<24xf32>
  %row = vector.shape_cast %square : vector<2x2xf32> to vector<1x4xf32>
  %2 = vector.transpose %row, [1, 0] : vector<1x4xf32> to vector<4x1xf32>
  %turned = vector.transpose %x, [1, 2, 0] : vector<2x3x4xf32> to vector<3x4x2xf32>
  %3 = vector.transpose %turned, [1, 0, 2] : vector<3x4x2xf32> to vector<4x3x2xf32>
  return %0, %1, %2, %3 : vector<2x2xf32>, vector<24xf32>, vector<4x1xf32>, vector<4x3x2xf32>
}

func.func @masks(%m: index, %n: index) -> (vector<4xi1>, vector<3x4xi1>, vector<2xi1>) {
  %column = vector.constant_mask [2, 1] : vector<4x1xi1>
  %0 = vector.shape_cast %column : vector<4x1xi1> to vector<4xi1>
  %box = vector.create_mask %m, %n : vector<4x3xi1>
  %1 = vector.transpose %box, [1, 0] : vector<4x3xi1> to vector<3x4xi1>
  %three = vector.constant_mask [3] : vector<8xi1>
  %2 = vector.extract_strided_slice %three {offsets = [2], sizes = [2], strides = [1]} : vector<8xi1> to vector<2xi1>
  return %0, %1, %2 : vector<4xi1>, vector<3x4xi1>, vector<2xi1>
}

func.func @shuffles(%a: vector<f32>, %b: vector<f32>, %x: vector<2xf32>, %y: vector<2xf32>)
    -> (vector<1xf32>, vector<3xi32>, vector<2xf32>) {
  %0 = vector.shuffle %a, %b [1] : vector<f32>, vector<f32>
  %low = arith.constant dense<[1, 2]> : vector<2xi32>
  %high = arith.constant dense<[3, 4]> : vector<2xi32>
  %1 = vector.shuffle %low, %high [3, 0, 2] : vector<2xi32>, vector<2xi32>
  %2 = vector.shuffle %x, %y [2, 3] : vector<2xf32>, vector<2xf32>
  return %0, %1, %2 : vector<1xf32>, vector<3xi32>, vector<2xf32>
}

func.func @slices(%x: vector<8xf32>, %part: vector<4xf32>) -> (vector<8xf32>, vector<8xf32>, vector<2xf32>) {
  %own = vector.extract_strided_slice %x {offsets = [2], sizes = [4], strides = [1]} : vector<8xf32> to vector<4xf32>
  %0 = vector.insert_strided_slice %own, %x {offsets = [2], strides = [1]} : vector<4xf32> into vector<8xf32>
  %1 = vector.extract_strided_slice %x {offsets = [0], sizes = [8], strides = [1]} : vector<8xf32> to vector<8xf32>
  %with = vector.insert_strided_slice %part, %x {offsets = [2], strides = [1]} : vector<4xf32> into vector<8xf32>
  %2 = vector.extract_strided_slice %with {offsets = [3], sizes = [2], strides = [1]} : vector<8xf32> to vector<2xf32>
  return %0, %1, %2 : vector<8xf32>, vector<8xf32>, vector<2xf32>
}

func.func @full_mask(%x: tensor<8xf32>, %s: f32) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %all = vector.constant_mask [4] : vector<4xi1>
  %0 = vector.transfer_read %x[%c0], %s, %all {in_bounds = [true]} : tensor<8xf32>, vector<4xf32>
  return %0 : vector<4xf32>
}
