// RUN: transformd opt
func.func @parts(%s: f32, %i: index, %z: vector<f32>, %r: vector<4xf32>, %m: vector<3x4xf32>, %w: vector<[8]xf32>) {
  %0 = vector.vscale
  %1 = vector.step : vector<[4]xindex>
  %2:4 = vector.to_elements %r : vector<4xf32>
  %3 = vector.from_elements %2#1, %s : vector<1x2xf32>
  %4 = vector.extract %m[%i, -1] : f32 from vector<3x4xf32>
  %5 = vector.insert %r, %m[2] {tag} : vector<4xf32> into vector<3x4xf32>
  %6 = vector.insert %s, %z[] : f32 into vector<f32>
  %7 = vector.scalable.extract %w[4] : vector<4xf32> from vector<[8]xf32>
  %8 = vector.scalable.insert %r, %w[0] : vector<4xf32> into vector<[8]xf32>
  %9 = vector.extract_strided_slice %m {offsets = [1], sizes = [2], strides = [1]} : vector<3x4xf32> to vector<2x4xf32>
  %10 = vector.insert_strided_slice %r, %m {offsets = [1, 0], strides = [1]} : vector<4xf32> into vector<3x4xf32>
  %11 = vector.broadcast %z : vector<f32> to vector<2x[3]xf32>
  %12 = vector.shape_cast %w : vector<[8]xf32> to vector<2x[4]xf32>
  %13 = vector.bitcast %m : vector<3x4xf32> to vector<3x16xi8>
  %14 = vector.transpose %m, [1, 0] : vector<3x4xf32> to vector<4x3xf32>
  %15 = vector.shuffle %z, %z [1, -1, 0] : vector<f32>, vector<f32>
  %16 = vector.interleave %w, %w : vector<[8]xf32> -> vector<[16]xf32>
  %17:2 = vector.deinterleave %m : vector<3x4xf32> -> vector<3x2xf32>
  vector.print %r : vector<4xf32> punctuation <comma>
  vector.print str "done\n"
  vector.print
  return
}
func.func @sums(%s: f32, %r: vector<4xf32>, %c: vector<3xf32>, %m: vector<3x4xf32>, %on: vector<3x4xi1>) {
  %0 = vector.fma %r, %r, %r : vector<4xf32>
  %1 = vector.reduction <maxnumf>, %r, %s fastmath<nnan> : vector<4xf32> into f32
  %2 = vector.mask %on { vector.multi_reduction <mul>, %m, %r [0] : vector<3x4xf32> to vector<4xf32> } : vector<3x4xi1> -> vector<4xf32>
  %3:2 = vector.scan <add>, %m, %c {inclusive = true, reduction_dim = 1} : vector<3x4xf32>, vector<3xf32>
  %4 = vector.outerproduct %c, %r, %m {kind = #vector.kind<mul>} : vector<3xf32>, vector<4xf32>
  %5 = vector.outerproduct %c, %s : vector<3xf32>, f32
  %6 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %m, %r, %c {tag} : vector<3x4xf32>, vector<4xf32> into vector<3xf32>
  %7 = vector.mask %on, %m { vector.yield %4 : vector<3x4xf32> } {tag} : vector<3x4xi1> -> vector<3x4xf32>
  return
}
func.func @memory(%b: memref<8x4xf32>, %t: tensor<?x?xf32>, %i: index, %s: f32, %r: vector<4xf32>, %at: vector<4xi32>) {
  %on = vector.create_mask %i : vector<4xi1>
  %box = vector.constant_mask [2, 3] : vector<4x3xi1>
  %0 = vector.transfer_read %t[%i, %i], %s, %box {in_bounds = [true, false], permutation_map = affine_map<(a, b) -> (b, a)>} : tensor<?x?xf32>, vector<3x4xf32>
  %1 = vector.transfer_write %0, %t[%i, %i] : vector<3x4xf32>, tensor<?x?xf32>
  vector.mask %on { vector.transfer_write %r, %b[%i, %i] : vector<4xf32>, memref<8x4xf32> } : vector<4xi1>
  %2 = vector.load %b[%i, %i] {alignment = 16, nontemporal = true} : memref<8x4xf32>, vector<4xf32>
  vector.store %r, %b[%i, %i] {nontemporal = false} : memref<8x4xf32>, vector<4xf32>
  %3 = vector.maskedload %b[%i, %i], %on, %r : memref<8x4xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %4 = vector.expandload %b[%i, %i], %on, %r : memref<8x4xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %b[%i, %i], %on, %r : memref<8x4xf32>, vector<4xi1>, vector<4xf32>
  vector.compressstore %b[%i, %i], %on, %r : memref<8x4xf32>, vector<4xi1>, vector<4xf32>
  %5 = vector.gather %t[%i, %i][%at], %on, %r : tensor<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %6 = vector.scatter %t[%i, %i][%at], %on, %r : tensor<?x?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<?x?xf32>
  %7 = vector.type_cast %b : memref<8x4xf32> to memref<vector<8x4xf32>>
  return
}
