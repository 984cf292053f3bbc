// RUN: transformd opt --transform-interpreter -split-input-file -verify-diagnostics
func.func @f(%a: tensor<8x8xf32>, %b: tensor<8x8xf32>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<8x8xf32>, tensor<8x8xf32>) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %t = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{requires number of packed sizes match the number of loops (2 vs 3)}}
    %p = transform.structured.pack %t packed_sizes = [2, 2] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----


module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{requires target to map to exactly 1 LinalgOp (got 1)}}
    %p = transform.structured.pack %root packed_sizes = [2] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @window(%x: tensor<9xf32>, %w: tensor<2xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %r = linalg.conv_1d ins(%x, %w : tensor<9xf32>, tensor<2xf32>) outs(%y : tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %t = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{data tiling failed}}
    %p = transform.structured.pack %t packed_sizes = [2, 0] : (!transform.any_op) -> !transform.any_op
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
    %p = transform.structured.pack %t packed_sizes = [2, 2, 2] : (!transform.any_op) -> !transform.any_op
    %lhs = transform.get_producer_of_operand %p[0] : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{invalid outer_perm}}
    %r:3 = transform.structured.pack_transpose %lhs with_compute_op(%p) outer_perm = [2, 0, 1] : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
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
    %p = transform.structured.pack %t packed_sizes = [2, 2, 2] : (!transform.any_op) -> !transform.any_op
    %lhs = transform.get_producer_of_operand %p[0] : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{invalid inner_perm}}
    %r:3 = transform.structured.pack_transpose %lhs with_compute_op(%p) inner_perm = [0] : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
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
    %p = transform.structured.pack %t packed_sizes = [2, 2, 2] : (!transform.any_op) -> !transform.any_op
    %lhs = transform.get_producer_of_operand %p[0] : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{is not a valid permutation}}
    %r:3 = transform.structured.pack_transpose %lhs with_compute_op(%p) inner_perm = [1, 1] : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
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
    %p = transform.structured.pack %t packed_sizes = [2, 2, 2] : (!transform.any_op) -> !transform.any_op
    %lhs = transform.get_producer_of_operand %p[0] : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{at least one of}}
    %r:3 = transform.structured.pack_transpose %lhs with_compute_op(%p) : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----


module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{is not a valid permutation}}
    %p = transform.structured.pack_greedily %root matmul_packed_sizes = [1, 2, 3] matmul_inner_dims_order = [0, 0, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----


module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{at most one of}}
    %p = transform.structured.pack_greedily %root matmul_packed_sizes = [1, 2, 3] matmul_padded_sizes_next_multiple_of = [0, 4, 0] matmul_inner_dims_order = [0, 1, 2] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----


module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{with exactly 3 elements}}
    %p = transform.structured.pack_greedily %root matmul_packed_sizes = [1, 2] matmul_inner_dims_order = [0, 1, 2] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @open_tile(%x: tensor<8xf32>, %d: tensor<?x?xf32>, %n: index) -> tensor<?x?xf32> {
  // expected-error @below {{cannot lower to pad + expand + transpose}}
  %p = linalg.pack %x inner_dims_pos = [0] inner_tiles = [%n] into %d : tensor<8xf32> -> tensor<?x?xf32>
  return %p : tensor<?x?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %p = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.pack">
    %lp:3 = transform.structured.lower_pack %p : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    transform.yield
  }
}
