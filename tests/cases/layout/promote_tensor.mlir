// RUN: transformd opt -transform-interpreter -split-input-file

!op = !transform.any_op
func.func @operands(%a: tensor<?x4xf32>, %b: tensor<4x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul
    ins(%a, %b : tensor<?x4xf32>, tensor<4x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %lhs = transform.get_operand %op[0] : (!op) -> !transform.any_value
    %init = transform.get_operand %op[2] : (!op) -> !transform.any_value
    %result = transform.get_result %op[0] : (!op) -> !transform.any_value
    %a = transform.structured.promote_tensor to 1 %lhs : !transform.any_value
    %b = transform.structured.promote_tensor %init : !transform.any_value
    %c = transform.structured.promote_tensor to "fast" %result : !transform.any_value
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @overwritten(%a: f32, %b: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %r = linalg.fill
    ins(%a : f32) outs(%b : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %init = transform.get_operand %op[1] : (!op) -> !transform.any_value
    %a = transform.structured.promote_tensor to 1 %init : !transform.any_value
    transform.yield
  }
}
