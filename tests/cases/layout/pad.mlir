// RUN: transformd opt -transform-interpreter -split-input-file

!op = !transform.any_op
func.func @inferred(%a: tensor<5x7xf32>, %b: tensor<7x3xf32>, %c: tensor<5x3xf32>) -> tensor<5x3xf32> {
  %r = linalg.matmul
    ins(%a, %b : tensor<5x7xf32>, tensor<7x3xf32>) outs(%c : tensor<5x3xf32>) -> tensor<5x3xf32>
  return %r : tensor<5x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %p:3 = transform.structured.pad %op pad_to_multiple_of [4, 4] {padding_dimensions = [2, 0], copy_back_op = "linalg.copy"} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @prescribed(%a: tensor<?x7xf32>, %b: tensor<7x3xf32>, %c: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %r = linalg.matmul
    ins(%a, %b : tensor<?x7xf32>, tensor<7x3xf32>) outs(%c : tensor<?x3xf32>) -> tensor<?x3xf32>
  return %r : tensor<?x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %p:3 = transform.structured.pad %op pad_to_multiple_of [4, 2] use_prescribed_tensor_shapes {padding_values = ["0.0", 0.0 : f32, 0.0 : f32], padding_dimensions = [0, 1]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @window(%a: tensor<11xf32>, %b: tensor<3xf32>, %c: tensor<9xf32>) -> tensor<9xf32> {
  %r = linalg.conv_1d
    ins(%a, %b : tensor<11xf32>, tensor<3xf32>) outs(%c : tensor<9xf32>) -> tensor<9xf32>
  return %r : tensor<9xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %t, %l = transform.structured.tile_using_for %op tile_sizes [4] : (!op) -> (!op, !op)
    %p:3 = transform.structured.pad %t {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @chain(%a: tensor<5x7xf32>, %b: tensor<7x3xf32>, %c: tensor<5x3xf32>) -> tensor<5x3xf32> {
  %r = linalg.matmul
    ins(%a, %b : tensor<5x7xf32>, tensor<7x3xf32>) outs(%c : tensor<5x3xf32>) -> tensor<5x3xf32>
  %s = linalg.exp ins(%r : tensor<5x3xf32>) outs(%r : tensor<5x3xf32>) -> tensor<5x3xf32>
  return %s : tensor<5x3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %p:3 = transform.structured.pad %op pad_to_multiple_of [4] {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
