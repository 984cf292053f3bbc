// RUN: transformd opt -transform-interpreter -split-input-file

!op = !transform.any_op
func.func @tiles(%a: tensor<9x7xf32>, %b: tensor<7x5xf32>, %c: tensor<9x5xf32>) -> tensor<9x5xf32> {
  %r = linalg.matmul
    ins(%a, %b : tensor<9x7xf32>, tensor<7x5xf32>) outs(%c : tensor<9x5xf32>) -> tensor<9x5xf32>
  return %r : tensor<9x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %t, %l:3 = transform.structured.tile_using_for %op tile_sizes [4, 2, 3] : (!op) -> (!op, !op, !op, !op)
    %p:3 = transform.structured.pad %t {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [0, 1, 2], nofold_flags = [1, 1, 0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %p#0[0] : (!op) -> !op
    %h = transform.structured.hoist_pad %pad by 2 loops : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @tiles(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul
    ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %t, %l:3 = transform.structured.tile_using_for %op tile_sizes [4, 2, 3] : (!op) -> (!op, !op, !op, !op)
    %p:3 = transform.structured.pad %t {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [0, 1, 2], nofold_flags = [1, 1, 0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %p#0[1] : (!op) -> !op
    %h = transform.structured.hoist_pad %pad by 3 loops, transpose by [1, 0] : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @tiles(%a: tensor<9x7xf32>, %b: tensor<7x5xf32>, %c: tensor<9x5xf32>) -> tensor<9x5xf32> {
  %r = linalg.matmul
    ins(%a, %b : tensor<9x7xf32>, tensor<7x5xf32>) outs(%c : tensor<9x5xf32>) -> tensor<9x5xf32>
  return %r : tensor<9x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %t, %l:3 = transform.structured.tile_using_for %op tile_sizes [4, 2, 7] : (!op) -> (!op, !op, !op, !op)
    %p:3 = transform.structured.pad %t {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [0, 1, 2], nofold_flags = [1, 1, 0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %p#0[0] : (!op) -> !op
    %h = transform.structured.hoist_pad %pad by 9 loops : (!op) -> !op
    transform.yield
  }
}
