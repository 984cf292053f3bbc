func.func @lanes(%a: vector<2x4xi32>, %b: vector<4xi32>, %i: index) -> (vector<3x2x4xi32>, vector<3x4xi32>, vector<2x4xi32>, vector<8xi32>, vector<2xi32>, vector<2x8xi16>, vector<4xindex>) {
  %v = vector.extract %a[1, %i] : i32 from vector<2x4xi32>
  %w = vector.insert %v, %b[%i] : i32 into vector<4xi32>
  %c = vector.insert %w, %a[0] : vector<4xi32> into vector<2x4xi32>
  %wide = vector.broadcast %c : vector<2x4xi32> to vector<3x2x4xi32>
  %shuffled = vector.shuffle %a, %c [2, 1, 0] : vector<2x4xi32>, vector<2x4xi32>
  %turned = vector.transpose %a, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
  %part = vector.extract_strided_slice %turned {offsets = [1, 1], sizes = [3, 1], strides = [1, 1]} : vector<4x2xi32> to vector<3x1xi32>
  %row = vector.shape_cast %part : vector<3x1xi32> to vector<3xi32>
  %placed = vector.insert_strided_slice %row, %c {offsets = [1, 1], strides = [1]} : vector<3xi32> into vector<2x4xi32>
  %woven = vector.interleave %b, %w : vector<4xi32> -> vector<8xi32>
  %even, %odd = vector.deinterleave %b : vector<4xi32> -> vector<2xi32>
  %e:2 = vector.to_elements %odd : vector<2xi32>
  %swapped = vector.from_elements %e#1, %e#0 : vector<2xi32>
  %halves = vector.bitcast %a : vector<2x4xi32> to vector<2x8xi16>
  %step = vector.step : vector<4xindex>
  return %wide, %shuffled, %placed, %woven, %swapped, %halves, %step : vector<3x2x4xi32>, vector<3x4xi32>, vector<2x4xi32>, vector<8xi32>, vector<2xi32>, vector<2x8xi16>, vector<4xindex>
}

func.func @reductions(%a: vector<2x3x4xf32>, %acc: vector<3xf32>, %n: vector<5xi8>, %s: f32, %i: index) -> (vector<3xf32>, vector<3xf32>, i8, i8, f32) {
  %sum = vector.multi_reduction <add>, %a, %acc [0, 2] : vector<2x3x4xf32> to vector<3xf32>
  %c3 = arith.constant 3 : index
  %mask = vector.create_mask %i, %i, %c3 : vector<2x3x4xi1>
  %most = vector.mask %mask { vector.multi_reduction <maximumf>, %a, %acc [0, 2] : vector<2x3x4xf32> to vector<3xf32> } : vector<2x3x4xi1> -> vector<3xf32>
  %least = vector.reduction <minui>, %n : vector<5xi8> into i8
  %product = vector.reduction <mul>, %n : vector<5xi8> into i8
  %two = vector.constant_mask [2] : vector<3xi1>
  %some = vector.mask %two { vector.reduction <mul>, %acc, %s : vector<3xf32> into f32 } : vector<3xi1> -> f32
  return %sum, %most, %least, %product, %some : vector<3xf32>, vector<3xf32>, i8, i8, f32
}

func.func @scans(%a: vector<2x4xi32>, %start: vector<2xi32>) -> (vector<2x4xi32>, vector<2xi32>, vector<2x4xi32>, vector<2xi32>) {
  %x:2 = vector.scan <add>, %a, %start {inclusive = true, reduction_dim = 1 : i64} : vector<2x4xi32>, vector<2xi32>
  %y:2 = vector.scan <add>, %a, %start {inclusive = false, reduction_dim = 1 : i64} : vector<2x4xi32>, vector<2xi32>
  return %x#0, %x#1, %y#0, %y#1 : vector<2x4xi32>, vector<2xi32>, vector<2x4xi32>, vector<2xi32>
}

#matmul = {indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"]}
#dot = {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]}

func.func @products(%a: vector<4x2xf32>, %b: vector<4x3xf32>, %c: vector<2x3xf32>, %x: vector<2xf32>, %y: vector<3xf32>, %s: f32, %m: vector<2x3xi1>) -> (vector<2x3xf32>, f32, vector<2x3xf32>, vector<2x3xf32>, vector<3xf32>, vector<3xf32>) {
  %0 = vector.contract #matmul %a, %b, %c : vector<4x2xf32>, vector<4x3xf32> into vector<2x3xf32>
  %1 = vector.contract #dot %y, %y, %s : vector<3xf32>, vector<3xf32> into f32
  %2 = vector.outerproduct %x, %y, %c {kind = #vector.kind<maxnumf>} : vector<2xf32>, vector<3xf32>
  %3 = vector.mask %m { vector.outerproduct %x, %y, %c : vector<2xf32>, vector<3xf32> } : vector<2x3xi1> -> vector<2x3xf32>
  %4 = vector.outerproduct %y, %s : vector<3xf32>, f32
  %5 = vector.fma %y, %4, %y : vector<3xf32>
  return %0, %1, %2, %3, %4, %5 : vector<2x3xf32>, f32, vector<2x3xf32>, vector<2x3xf32>, vector<3xf32>, vector<3xf32>
}

func.func @transfers(%t: tensor<3x4x5xf32>, %pad: f32, %i: index, %m: vector<3x4xi1>) -> (vector<4x2x3xf32>, vector<4x3xf32>, tensor<3x4x5xf32>, tensor<3x4x5xf32>) {
  %c2 = arith.constant 2 : index
  %0 = vector.transfer_read %t[%i, %i, %c2], %pad {in_bounds = [false, true, false], permutation_map = affine_map<(a, b, c) -> (c, 0, a)>} : tensor<3x4x5xf32>, vector<4x2x3xf32>
  %1 = vector.transfer_read %t[%i, %i, %c2], %pad, %m {permutation_map = affine_map<(a, b, c) -> (c, b)>} : tensor<3x4x5xf32>, vector<4x3xf32>
  %2 = vector.transfer_write %1, %t[%i, %c2, %c2] {permutation_map = affine_map<(a, b, c) -> (c, a)>} : vector<4x3xf32>, tensor<3x4x5xf32>
  %3 = vector.mask %m { vector.transfer_write %1, %t[%c2, %i, %i] {permutation_map = affine_map<(a, b, c) -> (c, b)>} : vector<4x3xf32>, tensor<3x4x5xf32> } : vector<3x4xi1> -> tensor<3x4x5xf32>
  return %0, %1, %2, %3 : vector<4x2x3xf32>, vector<4x3xf32>, tensor<3x4x5xf32>, tensor<3x4x5xf32>
}

func.func @memory(%t: tensor<4x8xi32>, %v: vector<4xi32>, %i: index) -> (vector<4xi32>, vector<4xi32>, vector<4xi32>, tensor<4x8xi32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %m = arith.constant dense<[true, false, true, true]> : vector<4xi1>
  %at = arith.constant dense<[4, 99, 0, 2]> : vector<4xi32>
  %b = memref.alloc() : memref<4x8xi32>
  bufferization.materialize_in_destination %t in writable %b : (tensor<4x8xi32>, memref<4x8xi32>) -> ()
  %0 = vector.maskedload %b[%i, %i], %m, %v : memref<4x8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %1 = vector.expandload %b[%i, %i], %m, %v : memref<4x8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %2 = vector.gather %b[%i, %i] [%at], %m, %v : memref<4x8xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %3 = vector.load %b[%c3, %i] : memref<4x8xi32>, vector<4xi32>
  vector.store %3, %b[%c0, %c3] : memref<4x8xi32>, vector<4xi32>
  vector.maskedstore %b[%c0, %c0], %m, %v : memref<4x8xi32>, vector<4xi1>, vector<4xi32>
  vector.compressstore %b[%c3, %i], %m, %v : memref<4x8xi32>, vector<4xi1>, vector<4xi32>
  vector.scatter %b[%i, %c3] [%at], %m, %v : memref<4x8xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32>
  %r = bufferization.to_tensor %b restrict : memref<4x8xi32> to tensor<4x8xi32>
  return %0, %1, %2, %r : vector<4xi32>, vector<4xi32>, vector<4xi32>, tensor<4x8xi32>
}
