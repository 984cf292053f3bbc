// x[1] is read only if the loop runs. Hoisted, it is read from a tensor of one element.
// status: ok
// verify: bounds
// shapes: 1 1
!op = !transform.any_op

func.func @f(%x: tensor<?xf32>, %o: tensor<1xf32>) -> tensor<1xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %len = tensor.dim %x, %c0 : tensor<?xf32>
  %n = arith.subi %len, %c1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %o) -> tensor<1xf32> {
    %v = tensor.extract %x[%c1] : tensor<?xf32>
    %u = tensor.insert %v into %t[%c0] : tensor<1xf32>
    scf.yield %u : tensor<1xf32>
  }
  return %r : tensor<1xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %l = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.apply_licm to %l : !op
    transform.yield
  }
}
