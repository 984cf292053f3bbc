// An assertion bounds a dynamic length by the vector size.
// status: ok
!op = !transform.any_op

func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %ok = arith.cmpi ule, %n, %c8 : index
  cf.assert %ok, "at most 8"
  %r = linalg.add ins(%x, %x : tensor<?xf32>, tensor<?xf32>) outs(%x : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    transform.structured.vectorize %g vector_sizes [8] : !op
    transform.yield
  }
}
