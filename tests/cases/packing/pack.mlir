// RUN: transformd opt --transform-interpreter -split-input-file
func.func @f(%a: tensor<13x8xf32>, %b: tensor<8x6xf32>, %c: tensor<13x6xf32>) -> tensor<13x6xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<13x8xf32>, tensor<8x6xf32>) outs(%c : tensor<13x6xf32>) -> tensor<13x6xf32>
  return %r : tensor<13x6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %t = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %t packed_sizes = [4, 0, 2] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<?x8xf32>, %b: tensor<8x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x8xf32>, tensor<8x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %t = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %t packed_sizes = [4, 3, 2] : (!transform.any_op) -> !transform.any_op
    %u = transform.get_consumers_of_result %p[0] : (!transform.any_op) -> !transform.any_op
    %g, %pack, %unpack = transform.structured.pack_transpose %u with_compute_op(%p) inner_perm = [1, 0] : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @sizes_from_the_payload(%a: tensor<5x7xi8>, %b: tensor<7xi8>, %c: tensor<5xi32>, %n: index) -> tensor<5xi32> {
  %size = arith.addi %n, %n : index
  %four = arith.constant 4 : index
  %r = linalg.matvec ins(%a, %b : tensor<5x7xi8>, tensor<7xi8>) outs(%c : tensor<5xi32>) -> tensor<5xi32>
  return %r : tensor<5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %t = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %add = transform.structured.match ops{["arith.addi"]} filter_result_type = index in %root : (!transform.any_op) -> !transform.any_op
    %four = transform.structured.match ops{["arith.constant"]} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %t packed_sizes = [%add, %four] : (!transform.any_op, !transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<13x9xf32>, %b: tensor<9x?xf32>, %c: tensor<13x?xf32>) -> tensor<13x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<13x9xf32>, tensor<9x?xf32>) outs(%c : tensor<13x?xf32>) -> tensor<13x?xf32>
  return %r : tensor<13x?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %t = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack_greedily %t matmul_packed_sizes = [0, 4, 0] matmul_padded_sizes_next_multiple_of = [8, 0, 2] matmul_inner_dims_order = [1, 2, 0] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%a: tensor<8x8xf32>, %b: tensor<8x8xf32>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<8x8xf32>, tensor<8x8xf32>) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %t = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %p = transform.structured.pack %t packed_sizes = [0, 0, 0] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
