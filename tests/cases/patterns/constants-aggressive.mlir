// RUN: transformd opt --transform-interpreter
func.func @generate() -> tensor<2x3xf32> {
  %v = arith.constant 5.0 : f32
  %r = tensor.generate {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : f32
  } : tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

func.func @pad() -> tensor<3x5xi32> {
  %x = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %v = arith.constant -1 : i32
  %r = tensor.pad %x low[1, 2] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %v : i32
  } : tensor<2x2xi32> to tensor<3x5xi32>
  return %r : tensor<3x5xi32>
}

func.func @shared_source() -> (tensor<?xf32>, tensor<2xf32>) {
  %x = arith.constant dense<1.5> : tensor<2xf32>
  %v = arith.constant 0.0 : f32
  %c1 = arith.constant 1 : index
  %r = tensor.pad %x low[%c1] high[2] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<2xf32> to tensor<?xf32>
  return %r, %x : tensor<?xf32>, tensor<2xf32>
}

func.func @nofold() -> tensor<3xf32> {
  %x = arith.constant dense<1.5> : tensor<2xf32>
  %v = arith.constant 0.0 : f32
  %r = tensor.pad %x nofold low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<2xf32> to tensor<3xf32>
  return %r : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.rewrite_as_constant aggressive
    } : !transform.any_op
    transform.yield
  }
}
