#i = affine_map<(i, k) -> (i)>
#ik = affine_map<(i, k) -> (i, k)>

func.func @running_average(%x: tensor<3x5xf32>, %acc: tensor<3xf32>) -> tensor<3xf32> {
  %half = arith.constant 0.5 : f32
  %r = linalg.generic {indexing_maps = [#ik, #i], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<3x5xf32>) outs(%acc : tensor<3xf32>) {
  ^bb0(%v: f32, %a: f32):
    %d = arith.mulf %a, %half : f32
    %s = arith.addf %d, %v : f32
    linalg.yield %s : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}

func.func @argmax(%x: tensor<3x7xf32>, %m: tensor<3xf32>, %at: tensor<3xi32>) -> (tensor<3xf32>, tensor<3xi32>) {
  %r:2 = linalg.generic {indexing_maps = [#ik, #i, #i], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<3x7xf32>) outs(%m, %at : tensor<3xf32>, tensor<3xi32>) {
  ^bb0(%v: f32, %best: f32, %where: i32):
    %k = linalg.index 1 : index
    %k32 = arith.index_cast %k : index to i32
    %wins = arith.cmpf ogt, %v, %best : f32
    %b = arith.select %wins, %v, %best : f32
    %w = arith.select %wins, %k32, %where : i32
    linalg.yield %b, %w : f32, i32
  } -> (tensor<3xf32>, tensor<3xi32>)
  return %r#0, %r#1 : tensor<3xf32>, tensor<3xi32>
}

func.func @two_sums(%x: tensor<3x7xi32>, %p: tensor<3xi32>, %q: tensor<7xi32>) -> (tensor<3xi32>, tensor<7xi32>) {
  %r:2 = linalg.generic {indexing_maps = [#ik, #i, affine_map<(i, k) -> (k)>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<3x7xi32>) outs(%p, %q : tensor<3xi32>, tensor<7xi32>) {
  ^bb0(%v: i32, %a: i32, %b: i32):
    %three = arith.constant 3 : i32
    %count = arith.addi %a, %three : i32
    %most = arith.maxui %v, %b : i32
    linalg.yield %count, %most : i32, i32
  } -> (tensor<3xi32>, tensor<7xi32>)
  return %r#0, %r#1 : tensor<3xi32>, tensor<7xi32>
}

func.func @scatter_add(%x: tensor<4x3xf32>, %o: tensor<6xf32>) -> tensor<6xf32> {
  %r = linalg.generic {indexing_maps = [#ik, affine_map<(i, k) -> (i + k)>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<4x3xf32>) outs(%o : tensor<6xf32>) {
  ^bb0(%v: f32, %a: f32):
    %s = arith.addf %a, %v : f32
    linalg.yield %s : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}

func.func @odd_maps(%x: tensor<2x3xf32>, %y: tensor<6x2xf32>, %o: tensor<6xf32>) -> tensor<6xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 3, i mod 3)>, affine_map<(i) -> (5 - i, 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x, %y : tensor<2x3xf32>, tensor<6x2xf32>) outs(%o : tensor<6xf32>) {
  ^bb0(%v: f32, %w: f32, %a: f32):
    %s = arith.subf %v, %w : f32
    linalg.yield %s : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}

func.func @lookup(%table: tensor<3x4xf32>, %rows: tensor<5xindex>, %o: tensor<5x4xf32>) -> tensor<5x4xf32> {
  %r = linalg.generic {indexing_maps = [#i, #ik], iterator_types = ["parallel", "parallel"]}
      ins(%rows : tensor<5xindex>) outs(%o : tensor<5x4xf32>) {
  ^bb0(%row: index, %a: f32):
    %k = linalg.index 1 : index
    %column = affine.apply affine_map<(k) -> (3 - k)>(%k)
    %v = tensor.extract %table[%row, %column] : tensor<3x4xf32>
    linalg.yield %v : f32
  } -> tensor<5x4xf32>
  return %r : tensor<5x4xf32>
}

func.func @branching_body(%x: tensor<2x3xf32>, %c: tensor<2x3xi1>) -> tensor<2x3xf32> {
  %r = linalg.generic {indexing_maps = [#ik, #ik], iterator_types = ["parallel", "parallel"]}
      ins(%c : tensor<2x3xi1>) outs(%x : tensor<2x3xf32>) {
  ^bb0(%flag: i1, %a: f32):
    %v = scf.if %flag -> f32 {
      %n = arith.negf %a : f32
      scf.yield %n : f32
    } else {
      scf.yield %a : f32
    }
    linalg.yield %v : f32
  } -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

func.func @primitives(%x: tensor<2x3x4xf32>, %t: tensor<4x2x3xf32>, %s: tensor<2xf32>, %b: tensor<5x2xf32>, %z: tensor<f32>) -> (tensor<5x2xf32>, tensor<f32>) {
  %0 = linalg.transpose ins(%x : tensor<2x3x4xf32>) outs(%t : tensor<4x2x3xf32>) permutation = [2, 0, 1]
  %1 = linalg.reduce { arith.addf } ins(%0 : tensor<4x2x3xf32>) outs(%s : tensor<2xf32>) dimensions = [0, 2]
  %2 = linalg.broadcast ins(%1 : tensor<2xf32>) outs(%b : tensor<5x2xf32>) dimensions = [0]
  %3 = linalg.map { arith.mulf } ins(%2, %b : tensor<5x2xf32>, tensor<5x2xf32>) outs(%b : tensor<5x2xf32>)
  %4 = linalg.dot ins(%1, %s : tensor<2xf32>, tensor<2xf32>) outs(%z : tensor<f32>) -> tensor<f32>
  return %3, %4 : tensor<5x2xf32>, tensor<f32>
}

func.func @pack(%x: tensor<5x2x7xf32>, %pad: f32, %o: tensor<2x3x3x3x2xf32>) -> tensor<2x3x3x3x2xf32> {
  %r = linalg.pack %x padding_value(%pad : f32) outer_dims_perm = [1, 2, 0] inner_dims_pos = [2, 0] inner_tiles = [3, 2] into %o : tensor<5x2x7xf32> -> tensor<2x3x3x3x2xf32>
  return %r : tensor<2x3x3x3x2xf32>
}

func.func @unpack(%x: tensor<2x3x3x3x2xf32>, %o: tensor<5x2x7xf32>) -> tensor<5x2x7xf32> {
  %r = linalg.unpack %x outer_dims_perm = [1, 2, 0] inner_dims_pos = [2, 0] inner_tiles = [3, 2] into %o : tensor<2x3x3x3x2xf32> -> tensor<5x2x7xf32>
  return %r : tensor<5x2x7xf32>
}
