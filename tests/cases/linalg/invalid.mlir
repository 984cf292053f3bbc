// RUN: transformd opt -split-input-file -verify-diagnostics

func.func @short_image(%i: memref<4xf32>, %k: memref<3xf32>, %o: memref<3xf32>) {
  // expected-error @below {{dimension #0 to be greater than or equal to 5, but found 4}}
  linalg.conv_1d ins(%i, %k : memref<4xf32>, memref<3xf32>) outs(%o : memref<3xf32>)
  return
}

// -----

func.func @integer_exp(%a: memref<4xi32>) {
  // expected-error @below {{unsupported non numeric type}}
  linalg.exp ins(%a : memref<4xi32>) outs(%a : memref<4xi32>)
  return
}

// -----

func.func @bool_sub(%a: memref<4xi1>) {
  // expected-error @below {{unsupported operation: sub with bools}}
  linalg.sub ins(%a, %a : memref<4xi1>, memref<4xi1>) outs(%a : memref<4xi1>)
  return
}

// -----

func.func @mixed(%a: memref<4xf32>, %t: tensor<4xf32>) {
  // expected-error @below {{expected to have pure tensor or buffer semantics}}
  linalg.copy ins(%t : tensor<4xf32>) outs(%a : memref<4xf32>)
  return
}

// -----

func.func @fill_of_other_type(%a: memref<4xf32>, %v: f16) {
  // expected-error @below {{expected fill value type ('f16') to match output element type ('f32')}}
  linalg.fill ins(%v : f16) outs(%a : memref<4xf32>)
  return
}

// -----

func.func @wrong_rank(%a: memref<4xf32>) {
  // expected-error @below {{expected operand #0 rank (1) to match the result rank of indexing_map (2)}}
  linalg.matvec ins(%a, %a : memref<4xf32>, memref<4xf32>) outs(%a : memref<4xf32>)
  return
}

// -----

func.func @too_many_tiles(%a: tensor<16xf32>, %p: tensor<3x8xf32>) {
  // expected-error @below {{for the packed domain value}}
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [8] into %p : tensor<16xf32> -> tensor<3x8xf32>
  return
}

// -----

func.func @before_the_start(%a: memref<4xf32>) {
  // expected-error @below {{unexpected result less than 0 at expression #0 in (d0) -> (d0 - 1)}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i - 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}
