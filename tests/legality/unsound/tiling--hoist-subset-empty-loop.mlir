// The slice [0, 4) exists only if the loop runs. Hoisted, it is read from a tensor of one element.
// status: ok
// verify: bounds
// shapes: 1
!op = !transform.any_op

func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %r = scf.for %i = %c4 to %n step %c4 iter_args(%t = %x) -> tensor<?xf32> {
    %s = tensor.extract_slice %t[0] [4] [1] : tensor<?xf32> to tensor<4xf32>
    %d = linalg.add ins(%s, %s : tensor<4xf32>, tensor<4xf32>) outs(%s : tensor<4xf32>) -> tensor<4xf32>
    %u = tensor.insert_slice %d into %t[0] [4] [1] : tensor<4xf32> into tensor<?xf32>
    scf.yield %u : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %l = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.hoist_loop_invariant_subsets %l : !op
    transform.yield
  }
}
