// RUN: transformd opt -transform-interpreter -split-input-file

!op = !transform.any_op
func.func @scalar(%x: f32) -> (tensor<f32>, tensor<2xf32>) {
  %a = tensor.from_elements %x : tensor<f32>
  %b = tensor.from_elements %x, %x : tensor<2xf32>
  return %a, %b : tensor<f32>, tensor<2xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["tensor.from_elements"]} in %root : (!op) -> !op
    %r = transform.structured.rewrite_in_destination_passing_style %op : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @generate(%n: index) -> tensor<?x3xindex> {
  %r = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    %d = arith.subi %i, %j : index
    tensor.yield %d : index
  } : tensor<?x3xindex>
  return %r : tensor<?x3xindex>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["tensor.generate"]} in %root : (!op) -> !op
    %r = transform.structured.rewrite_in_destination_passing_style %op : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @computed(%a: tensor<?x3xindex>) -> tensor<?x6xindex> {
  %r = tensor.pad %a low[1, 2] high[0, 1] {
  ^bb0(%i: index, %j: index):
    %d = arith.subi %i, %j : index
    tensor.yield %d : index
  } : tensor<?x3xindex> to tensor<?x6xindex>
  return %r : tensor<?x6xindex>
}
func.func @outer_constant(%a: tensor<3xf32>) -> (tensor<5xf32>, tensor<3xf32>) {
  %one = arith.constant 1.0 : f32
  %r = tensor.pad %a low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %one : f32
  } : tensor<3xf32> to tensor<5xf32>
  %s = tensor.pad %a nofold low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %one : f32
  } : tensor<3xf32> to tensor<3xf32>
  return %r, %s : tensor<5xf32>, tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    %r = transform.structured.rewrite_in_destination_passing_style %op : (!op) -> !op
    transform.yield
  }
}
