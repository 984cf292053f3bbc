// RUN: transformd opt -transform-interpreter -split-input-file

// Each outer product takes its rows from the one before. The third type is ignored.
!op = !transform.any_op
func.func @f(%a: vector<2x2xf32>, %b: vector<2x4xf32>, %c: vector<2x4xf32>) -> vector<2x4xf32> {
  %r = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %a, %b, %c : vector<2x2xf32>, vector<2x4xf32>, vector<2x4xf32> into vector<2x4xf32>
  return %r : vector<2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_outerproduct
      transform.apply_patterns.vector.lower_contraction
    } : !op
    transform.yield
  }
}

// -----

// A unit batch loop that the result lacks.
!op = !transform.any_op
func.func @f(%a: vector<1x2x2xi32>, %b: vector<1x2xi32>, %c: vector<2xi32>) -> vector<2xi32> {
  %r = vector.contract {
    indexing_maps = [affine_map<(b, i, k) -> (b, i, k)>, affine_map<(b, i, k) -> (b, k)>, affine_map<(b, i, k) -> (i)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %a, %b, %c : vector<1x2x2xi32>, vector<1x2xi32> into vector<2xi32>
  return %r : vector<2xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = "dot"
    } : !op
    transform.yield
  }
}

// -----

// Transposing one row moves nothing.
!op = !transform.any_op
func.func @f(%a: vector<1x[2]xi8>, %b: vector<3x1xi8>) -> (vector<[2]x1xi8>, vector<1x3xi8>) {
  %0 = vector.transpose %a, [1, 0] : vector<1x[2]xi8> to vector<[2]x1xi8>
  %1 = vector.transpose %b, [1, 0] : vector<3x1xi8> to vector<1x3xi8>
  return %0, %1 : vector<[2]x1xi8>, vector<1x3xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_transpose
    } : !op
    transform.yield
  }
}

// -----

// A middle axis is stretched.
!op = !transform.any_op
func.func @f(%a: vector<2x1x4xi8>) -> vector<2x2x4xi8> {
  %0 = vector.broadcast %a : vector<2x1x4xi8> to vector<2x2x4xi8>
  return %0 : vector<2x2x4xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_broadcast
    } : !op
    transform.yield
  }
}

// -----

// The view's layout is a map, strided<[1]>, or none.
!op = !transform.any_op
func.func @f(%v: vector<2x4xi8>, %row: vector<4xi8>, %a: memref<1x2x4xi8, strided<[?, ?, 1], offset: ?>>,
             %b: memref<1x4xi8>, %c: memref<1x2x4xi8>) {
  %c0 = arith.constant 0 : index
  vector.transfer_write %v, %a[%c0, %c0, %c0] : vector<2x4xi8>, memref<1x2x4xi8, strided<[?, ?, 1], offset: ?>>
  vector.transfer_write %row, %b[%c0, %c0] : vector<4xi8>, memref<1x4xi8>
  vector.transfer_write %v, %c[%c0, %c0, %c0] : vector<2x4xi8>, memref<1x2x4xi8>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.rank_reducing_subview_patterns
    } : !op
    transform.yield
  }
}

// -----

// The buffer of the slow path is in the default memory space.
!op = !transform.any_op
func.func @f(%m: memref<?xi8, 1>, %i: index, %pad: i8) -> vector<4xi8> {
  %0 = vector.transfer_read %m[%i], %pad : memref<?xi8, 1>, vector<4xi8>
  return %0 : vector<4xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.split_transfer_full_partial
    } : !op
    transform.yield
  }
}
