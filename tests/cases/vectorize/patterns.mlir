// RUN: transformd opt -transform-interpreter -split-input-file

// Extensions fold into the contraction.
!op = !transform.any_op
func.func @f(%a0: tensor<2x3xf16>, %a1: tensor<3x4xf16>, %a2: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<2x3xf16>, tensor<3x4xf16>)
      outs(%a2 : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %g = transform.structured.vectorize_children_and_apply_patterns %f {fold_type_extensions_into_contract} : (!op) -> !op
    transform.yield
  }
}

// -----

// Without the two tidying sets.
!op = !transform.any_op
func.func @f(%a0: tensor<2x3xf32>, %a1: tensor<3x4xf32>, %a2: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<2x3xf32>, tensor<3x4xf32>)
      outs(%a2 : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %g = transform.structured.vectorize_children_and_apply_patterns %f {disable_multi_reduction_to_contract_patterns, disable_transfer_permutation_map_lowering_patterns} : (!op) -> !op
    transform.yield
  }
}

// -----

// The same sets by name.
!op = !transform.any_op
func.func @f(%a0: tensor<2x3xf16>, %a1: tensor<3x4xf16>, %a2: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<2x3xf16>, tensor<3x4xf16>)
      outs(%a2 : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.transfer_permutation_patterns
      transform.apply_patterns.vector.reduction_to_contract
      transform.apply_patterns.vector.sink_ops
    } : !op
    transform.yield
  }
}

// -----

// A masked write that skips an axis.
!op = !transform.any_op
func.func @f(%v: vector<4xf32>, %m: memref<?x?xf32>, %on: vector<4xi1>, %i: index) {
  vector.transfer_write %v, %m[%i, %i], %on {permutation_map = affine_map<(i, j) -> (i)>} : vector<4xf32>, memref<?x?xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.transfer_permutation_patterns
    } : !op
    transform.yield
  }
}

// -----

// Transposes around a contraction cancel.
!op = !transform.any_op
func.func @f(%a: vector<2x3xf32>, %b: vector<3x4xf32>, %c: vector<4x2xf32>) -> vector<4x2xf32> {
  %acc = vector.transpose %c, [1, 0] : vector<4x2xf32> to vector<2x4xf32>
  %sum = vector.contract {iterator_types = ["parallel", "parallel", "reduction"],
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]}
      %a, %b, %acc : vector<2x3xf32>, vector<3x4xf32> into vector<2x4xf32>
  %r = vector.transpose %sum, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  return %r : vector<4x2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.reduction_to_contract
    } : !op
    transform.yield
  }
}

// -----

// A masked contraction loses a unit loop.
!op = !transform.any_op
func.func @f(%a: vector<2x3xf32>, %b: vector<3xf32>, %c: vector<2xf32>, %on: vector<1x2x3xi1>) -> vector<2xf32> {
  %x = vector.broadcast %a : vector<2x3xf32> to vector<1x2x3xf32>
  %y = vector.broadcast %b : vector<3xf32> to vector<1x3xf32>
  %r = vector.mask %on {
    vector.contract {iterator_types = ["reduction", "parallel", "reduction"],
        indexing_maps = [affine_map<(u, m, k) -> (u, m, k)>, affine_map<(u, m, k) -> (u, k)>, affine_map<(u, m, k) -> (m)>]}
        %x, %y, %c : vector<1x2x3xf32>, vector<1x3xf32> into vector<2xf32>
  } : vector<1x2x3xi1> -> vector<2xf32>
  return %r : vector<2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.reduction_to_contract
    } : !op
    transform.yield
  }
}

// -----

// Only the extracted lane is computed.
!op = !transform.any_op
func.func @f(%a: vector<4xf32>, %b: vector<4xf32>) -> i1 {
  %less = arith.cmpf olt, %a, %b : vector<4xf32>
  %r = vector.extract %less[2] : i1 from vector<4xi1>
  return %r : i1
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.sink_ops
    } : !op
    transform.yield
  }
}

// -----

// A pad merges into a read, and into a write that is trimmed again.
!op = !transform.any_op
func.func @f(%a: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %one = arith.constant 1.0 : f32
  %c0 = arith.constant 0 : index
  %p = tensor.pad %a low[0, 0] high[1, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : f32
  } : tensor<3x2xf32> to tensor<4x4xf32>
  %v = vector.transfer_read %p[%c0, %c0], %one : tensor<4x4xf32>, vector<4x4xf32>
  %e = math.exp %v : vector<4x4xf32>
  %w = vector.transfer_write %e, %p[%c0, %c0] : vector<4x4xf32>, tensor<4x4xf32>
  %r = tensor.extract_slice %w[0, 0] [3, 2] [1, 1] : tensor<4x4xf32> to tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.linalg.pad_vectorization
    } : !op
    transform.yield
  }
}

// -----

// A read of a slice reads the whole.
!op = !transform.any_op
func.func @f(%a: tensor<?xf32>, %i: index, %p: f32) -> vector<4xf32> {
  %s = tensor.extract_slice %a[3] [8] [1] : tensor<?xf32> to tensor<8xf32>
  %r = vector.transfer_read %s[%i], %p {in_bounds = [true]} : tensor<8xf32>, vector<4xf32>
  return %r : vector<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
    } : !op
    transform.yield
  }
}
