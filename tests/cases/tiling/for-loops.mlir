// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

// Partial tiles, with the loops interchanged.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %r:3 = transform.structured.tile_using_for %op tile_sizes [4, 0, 3] interchange = [2, 1, 0] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// Dynamic shapes.
!op = !transform.any_op
func.func @f(%a: tensor<?x?xf32>, %b: tensor<?x8xf32>, %c: tensor<?x8xf32>) -> tensor<?x8xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x8xf32>) outs(%c : tensor<?x8xf32>) -> tensor<?x8xf32>
  return %0 : tensor<?x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %r:4 = transform.structured.tile_using_for %op tile_sizes [4, 8, 1] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// Buffers.
!op = !transform.any_op
func.func @f(%a: memref<10x?xf32>, %b: memref<?x8xf32>, %c: memref<10x8xf32>) {
  linalg.matmul ins(%a, %b : memref<10x?xf32>, memref<?x8xf32>) outs(%c : memref<10x8xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %r:3 = transform.structured.tile_using_for %op tile_sizes [5, 3] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// A size from a param.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %n = transform.param.constant 5 : i32 -> !transform.param<i32>
    %r:2 = transform.structured.tile_using_for %op tile_sizes [%n] : (!op, !transform.param<i32>) -> (!op, !op)
    transform.yield
  }
}

// -----

// A size from a payload op, and an op that reads its index.
!op = !transform.any_op
func.func @f(%a: tensor<12xindex>, %c: tensor<12xindex>) -> tensor<12xindex> {
  %n = arith.constant 4 : index
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<12xindex>) outs(%c : tensor<12xindex>) {
  ^bb0(%x: index, %y: index):
    %i = linalg.index 0 : index
    %s = arith.addi %x, %i : index
    linalg.yield %s : index
  } -> tensor<12xindex>
  return %0 : tensor<12xindex>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %n = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op
    %r:2 = transform.structured.tile_using_for %op tile_sizes [%n] : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A strided, dilated window.
!op = !transform.any_op
func.func @f(%a: tensor<1x17x17x3xf32>, %w: tensor<3x3x3x4xf32>, %c: tensor<1x7x7x4xf32>) -> tensor<1x7x7x4xf32> {
  %0 = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%a, %w : tensor<1x17x17x3xf32>, tensor<3x3x3x4xf32>) outs(%c : tensor<1x7x7x4xf32>) -> tensor<1x7x7x4xf32>
  return %0 : tensor<1x7x7x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.conv_2d_nhwc_hwcf"]} in %root : (!op) -> !op
    %r:3 = transform.structured.tile_using_for %op tile_sizes [0, 3, 7] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// A division whose divisor divides the tile size.
!op = !transform.any_op
func.func @f(%a: tensor<6xindex>, %c: tensor<12xindex>) -> tensor<12xindex> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<6xindex>) outs(%c : tensor<12xindex>) {
  ^bb0(%x: index, %y: index):
    %i = linalg.index 0 : index
    %s = arith.addi %x, %i : index
    linalg.yield %s : index
  } -> tensor<12xindex>
  return %0 : tensor<12xindex>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %r:2 = transform.structured.tile_using_for %op tile_sizes [4] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// All sizes zero.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %r:1 = transform.structured.tile_using_for %op tile_sizes [0, 0] : (!op) -> (!op)
    transform.yield
  }
}
