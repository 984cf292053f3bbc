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

// -----

!op = !transform.any_op
// The inner loop's end depends on the outer loop.
func.func @nested(%a: tensor<11xf32>, %init: tensor<f32>) -> tensor<f32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c11 = arith.constant 11 : index
  %r = scf.for %i = %c0 to %c11 step %c5 iter_args(%outer = %init) -> tensor<f32> {
    %end = affine.min affine_map<(i) -> (11 - i, 5)>(%i)
    %s = scf.for %j = %c0 to %end step %c2 iter_args(%sum = %outer) -> tensor<f32> {
      %at = affine.apply affine_map<(i, j) -> (i + j)>(%i, %j)
      %n = affine.min affine_map<(j, end) -> (end - j, 2)>(%j, %end)
      %rest = affine.apply affine_map<(n) -> (2 - n)>(%n)
      %tile = tensor.extract_slice %a[%at] [%n] [1] : tensor<11xf32> to tensor<?xf32>
      %full = tensor.pad %tile low[0] high[%rest] {
      ^bb0(%k: index):
        tensor.yield %zero : f32
      } : tensor<?xf32> to tensor<2xf32>
      %d = linalg.dot ins(%full, %full : tensor<2xf32>, tensor<2xf32>) outs(%sum : tensor<f32>) -> tensor<f32>
      scf.yield %d : tensor<f32>
    }
    scf.yield %s : tensor<f32>
  }
  return %r : tensor<f32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    %h = transform.structured.hoist_pad %op by 2 loops : (!op) -> !op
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
    %t, %l = transform.structured.tile_using_for %op tile_sizes [4] : (!op) -> (!op, !op)
    %p:3 = transform.structured.pad %t {padding_dimensions = [0]} : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %p#0[0] : (!op) -> !op
    %nest = transform.structured.hoist_pad.build_packing_loop_nest %pad above %l : (!op, !op) -> !op
    transform.annotate %nest "packs" : !op
    transform.yield
  }
}
