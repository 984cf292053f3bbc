// RUN: transformd opt --transform-interpreter
func.func @by_value(%x: tensor<?x3xf32>, %v: f32, %n: index) -> tensor<?x?xf32> {
  %r = tensor.pad %x low[1, %n] high[%n, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<?x3xf32> to tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @by_position(%x: tensor<3xindex>) -> tensor<6xindex> {
  %r = tensor.pad %x nofold low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<3xindex> to tensor<6xindex>
  return %r : tensor<6xindex>
}

func.func @by_inner_constant(%x: tensor<3xf32>) -> tensor<6xf32> {
  %r = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    %v = arith.constant 2.0 : f32
    tensor.yield %v : f32
  } : tensor<3xf32> to tensor<6xf32>
  return %r : tensor<6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.linalg.decompose_pad
    } : !transform.any_op
    transform.yield
  }
}
