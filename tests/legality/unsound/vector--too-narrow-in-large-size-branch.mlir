// Only long inputs reach a private kernel, which is vectorized with too few lanes.
// status: unverified
// shapes: 300
!op = !transform.any_op

func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %many = arith.constant 256 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %long = arith.cmpi uge, %n, %many : index
  %r = scf.if %long -> tensor<?xf32> {
    %k = func.call @kernel(%x) : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %k : tensor<?xf32>
  } else {
    scf.yield %x : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

func.func private @kernel(%x: tensor<?xf32>) -> tensor<?xf32> {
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
