// RUN: transformd opt -transform-interpreter -split-input-file

// Static shapes give the vector sizes.
!op = !transform.any_op
func.func @f(%a0: memref<3x5xf16>, %a1: memref<5xf16>, %a2: memref<3xf32>) {
  linalg.matvec ins(%a0, %a1 : memref<3x5xf16>, memref<5xf16>)
      outs(%a2 : memref<3xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    transform.structured.vectorize %op : !op
    transform.yield
  }
}

// -----

// Only the operands that may fall short are masked.
!op = !transform.any_op
func.func @f(%a0: tensor<?x5xf32>, %a1: tensor<5xf32>, %a2: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.matvec ins(%a0, %a1 : tensor<?x5xf32>, tensor<5xf32>)
      outs(%a2 : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [4, 5] : !op
    transform.yield
  }
}

// -----

// A scalable row.
!op = !transform.any_op
func.func @f(%a0: tensor<?x5xf32>, %a1: tensor<5x?xf32>, %a2: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<?x5xf32>, tensor<5x?xf32>)
      outs(%a2 : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [2, [4], 5] : !op
    transform.yield
  }
}

// -----

// Sizes that the author vouches for need no mask.
!op = !transform.any_op
func.func @f(%a0: tensor<?x5xf32>, %a1: tensor<5x?xf32>, %a2: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<?x5xf32>, tensor<5x?xf32>)
      outs(%a2 : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [2, 4, 5] {assume_dynamic_dims_match_vec_sizes} : !op
    transform.yield
  }
}

// -----

// One contraction.
!op = !transform.any_op
func.func @f(%a0: tensor<?x5xf32>, %a1: tensor<5x?xf32>, %a2: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a0, %a1 : tensor<?x5xf32>, tensor<5x?xf32>)
      outs(%a2 : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [2, 4, 8] {create_named_contraction} : !op
    transform.yield
  }
}

// -----

// A reduction to rank 0.
!op = !transform.any_op
func.func @f(%a0: tensor<?x3xf32>, %a1: tensor<f32>) -> tensor<f32> {
  %r = linalg.reduce { arith.maxnumf } ins(%a0 : tensor<?x3xf32>)
      outs(%a1 : tensor<f32>) dimensions = [0, 1]
  return %r : tensor<f32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [4, 4] : !op
    transform.yield
  }
}

// -----

// A transpose is all in the read.
!op = !transform.any_op
func.func @f(%a0: tensor<2x?x4xi8>, %a1: tensor<4x2x?xi8>) -> tensor<4x2x?xi8> {
  %r = linalg.transpose ins(%a0 : tensor<2x?x4xi8>)
      outs(%a1 : tensor<4x2x?xi8>) permutation = [2, 0, 1]
  return %r : tensor<4x2x?xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.transpose"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [4, 2, 8] : !op
    transform.yield
  }
}

// -----

// So is a broadcast.
!op = !transform.any_op
func.func @f(%a0: tensor<?xi8>, %a1: tensor<?x3xi8>) -> tensor<?x3xi8> {
  %r = linalg.broadcast ins(%a0 : tensor<?xi8>)
      outs(%a1 : tensor<?x3xi8>) dimensions = [1]
  return %r : tensor<?x3xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.broadcast"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [4, 4] : !op
    transform.yield
  }
}

// -----

// A map.
!op = !transform.any_op
func.func @f(%a0: tensor<?xi8>, %a1: tensor<?xi8>, %a2: tensor<?xi8>) -> tensor<?xi8> {
  %r = linalg.map { arith.subi } ins(%a0, %a1 : tensor<?xi8>, tensor<?xi8>)
      outs(%a2 : tensor<?xi8>)
  return %r : tensor<?xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.map"]} in %root : (!op) -> !op
    transform.structured.vectorize %op vector_sizes [[4]] : !op
    transform.yield
  }
}

// -----

// Sizes from a param and from a constant of the payload.
!op = !transform.any_op
func.func @f(%a0: tensor<?x?xf32>, %a1: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %eight = arith.constant 8 : index
  %r = linalg.exp ins(%a0 : tensor<?x?xf32>)
      outs(%a1 : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!op) -> !op
    %columns = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op
    %rows = transform.param.constant 2 : i64 -> !transform.param<i64>
    transform.structured.vectorize %op vector_sizes [%rows, %columns] : !op, !transform.param<i64>, !op
    transform.yield
  }
}
