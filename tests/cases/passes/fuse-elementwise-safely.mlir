// RUN: transformd opt --linalg-fuse-elementwise-ops
// REFERENCE: differs, mlir-opt changes what each of these computes

#id = affine_map<(i, j) -> (i, j)>
#flip = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#line = affine_map<(i) -> (i)>

// Fused, the sum would take in `a` once for each column.
func.func @init_read_under_broadcast(%a: tensor<4xf32>, %b: tensor<4xf32>, %o: tensor<4x6xf32>) -> (tensor<4x6xf32>) {
  %0 = linalg.generic {indexing_maps = [#line, #line], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s : f32
  } -> (tensor<4xf32>)
  %1 = linalg.generic {indexing_maps = [#row, #id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%0, %o : tensor<4xf32>, tensor<4x6xf32>) outs(%o : tensor<4x6xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s : f32
  } -> (tensor<4x6xf32>)
  return %1 : tensor<4x6xf32>
}

// The init keeps what lies off the diagonal.
func.func @diagonal(%a: tensor<4xf32>, %o: tensor<4x4xf32>) -> (tensor<4x4xf32>) {
  %0 = linalg.generic {indexing_maps = [#line, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%o : tensor<4x4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %s = arith.negf %x : f32
    linalg.yield %s : f32
  } -> (tensor<4x4xf32>)
  return %0 : tensor<4x4xf32>
}

// The load must stay in front of the store.
func.func @body_loads(%a: tensor<4xf32>, %m: memref<f32>, %v: f32) -> (tensor<4xf32>) {
  %0 = linalg.generic {indexing_maps = [#line, #line], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %l = memref.load %m[] : memref<f32>
    %s = arith.addf %x, %l : f32
    linalg.yield %s : f32
  } -> (tensor<4xf32>)
  memref.store %v, %m[] : memref<f32>
  %1 = linalg.generic {indexing_maps = [#line, #line], iterator_types = ["parallel"]}
      ins(%0 : tensor<4xf32>) outs(%a : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %s = arith.negf %x : f32
    linalg.yield %s : f32
  } -> (tensor<4xf32>)
  return %1 : tensor<4xf32>
}
