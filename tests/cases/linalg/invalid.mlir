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

// -----

func.func @softmax_result(%x: tensor<4xf32>) {
  // expected-error @below {{to match type of corresponding result ('tensor<5xf32>')}}
  %0 = linalg.softmax dimension(0) ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @winograd_result(%f: tensor<2x3x3x5xf32>, %o: tensor<6x6x5x2xf32>) {
  // expected-error @below {{to match type of corresponding result}}
  %0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%f : tensor<2x3x3x5xf32>) outs(%o : tensor<6x6x5x2xf32>) -> tensor<?x6x5x2xf32>
  return
}

// -----

func.func @dot_that_subtracts(%x: memref<4xf32>, %sum: memref<f32>) {
  // expected-error @below {{expected add/mul op in the body}}
  "linalg.dot"(%x, %x, %sum) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%a: f32, %b: f32, %c: f32):
    %0 = arith.mulf %a, %b : f32
    %1 = arith.subf %c, %0 : f32
    linalg.yield %1 : f32
  }) : (memref<4xf32>, memref<4xf32>, memref<f32>) -> ()
  return
}

// -----

func.func @same_fault(%x: memref<4xf32>, %y: memref<5xf32>) {
  // expected-error @below {{to be 4, but found 5}}
  linalg.exp ins(%x : memref<4xf32>) outs(%y : memref<5xf32>)
  return
}

func.func @same_fault_again(%x: memref<4xf32>, %y: memref<5xf32>) {
  // expected-error @below {{to be 4, but found 5}}
  linalg.exp ins(%x : memref<4xf32>) outs(%y : memref<5xf32>)
  return
}
