// RUN: transformd opt --transform-interpreter -split-input-file -verify-diagnostics
// REFERENCE: differs, it miscompiles or builds invalid IR on each of these

func.func @index_counts_elements(%y: tensor<12xindex>) -> tensor<12xindex> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%y : tensor<12xindex>) {
  ^bb0(%o: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  } -> tensor<12xindex>
  return %r : tensor<12xindex>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %t = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %t packed_sizes = [4] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// The unpack follows the pack of the init.
func.func @f(%a: tensor<4x4xf32>, %b: tensor<4x4xf32>, %c: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x4xf32>, tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %t = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %t packed_sizes = [2, 2, 0] : (!transform.any_op) -> !transform.any_op
    %init = transform.get_producer_of_operand %p[2] : (!transform.any_op) -> !transform.any_op
    %r:3 = transform.structured.pack_transpose %init with_compute_op(%p) inner_perm = [1, 0] : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<3x3xcomplex<f32>>, %b: tensor<3x3xcomplex<f32>>, %c: tensor<3x3xcomplex<f32>>) -> tensor<3x3xcomplex<f32>> {
  %r = linalg.matmul ins(%a, %b : tensor<3x3xcomplex<f32>>, tensor<3x3xcomplex<f32>>) outs(%c : tensor<3x3xcomplex<f32>>) -> tensor<3x3xcomplex<f32>>
  return %r : tensor<3x3xcomplex<f32>>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %t = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %t packed_sizes = [2, 0, 0] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<4x4xf32>, %b: tensor<4x4xf32>, %c: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x4xf32>, tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %t = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{data tiling failed}}
    %p = transform.structured.pack %t packed_sizes = [-2, 0, 0] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @buffers(%a: memref<4xf32>, %b: memref<4xf32>) {
  linalg.copy ins(%a : memref<4xf32>) outs(%b : memref<4xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %t = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{data tiling failed}}
    %p = transform.structured.pack %t packed_sizes = [2] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @size_comes_later(%a: tensor<4xf32>, %b: tensor<4xf32>, %n: index) -> (tensor<4xf32>, index) {
  %r = linalg.copy ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>
  %size = arith.addi %n, %n : index
  return %r, %size : tensor<4xf32>, index
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %t = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %size = transform.structured.match ops{["arith.addi"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{data tiling failed}}
    %p = transform.structured.pack %t packed_sizes = [%size] : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}
