// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics
// REFERENCE: differs, it crashes on these, fails in silence or miscompiles them

// A negative size.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  // expected-note @below {{target op}}
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{tile size #0 is -4}}
    %r:2 = transform.structured.tile_using_for %op tile_sizes [-4] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// An interchange that repeats a loop.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  // expected-note @below {{target op}}
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{interchange [0, 0] is not a permutation}}
    %r:3 = transform.structured.tile_using_for %op tile_sizes [2, 2] interchange = [0, 0] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// A size that is not an integer.
!op = !transform.any_op
func.func @f(%a: tensor<10x6xf32>, %b: tensor<6x8xf32>, %c: tensor<10x8xf32>) -> tensor<10x8xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<10x6xf32>, tensor<6x8xf32>) outs(%c : tensor<10x8xf32>) -> tensor<10x8xf32>
  return %0 : tensor<10x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-note @below {{for this parameter}}
    %n = transform.param.constant "4" -> !transform.any_param
    // expected-error @below {{expected the parameter to be an integer, got "4"}}
    %r:2 = transform.structured.tile_using_for %op tile_sizes [%n] : (!op, !transform.any_param) -> (!op, !op)
    transform.yield
  }
}

// -----

// A reversed read.
!op = !transform.any_op
func.func @f(%a: tensor<12xindex>, %c: tensor<12xindex>) -> tensor<12xindex> {
  // expected-note @below {{target op}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (11 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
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
    // expected-error @below {{is indexed by `-d0 + 11`}}
    %r:2 = transform.structured.tile_using_for %op tile_sizes [4] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A division that a tile would split.
!op = !transform.any_op
func.func @f(%a: tensor<6xindex>, %c: tensor<12xindex>) -> tensor<12xindex> {
  // expected-note @below {{target op}}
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
    // expected-error @below {{is indexed by `d0 floordiv 2`}}
    %r:2 = transform.structured.tile_using_for %op tile_sizes [3] : (!op) -> (!op, !op)
    transform.yield
  }
}
