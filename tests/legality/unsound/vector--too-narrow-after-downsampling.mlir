// A loop of a quarter of the argument's length is vectorized with too few lanes.
// status: unverified
// shapes: 100
!op = !transform.any_op

func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %len = tensor.dim %x, %c0 : tensor<?xf32>
  %n = affine.apply affine_map<()[s] -> (s floordiv 4)>()[%len]
  %s = tensor.extract_slice %x[0] [%n] [4] : tensor<?xf32> to tensor<?xf32>
  %r = linalg.add ins(%s, %s : tensor<?xf32>, tensor<?xf32>) outs(%s : tensor<?xf32>) -> tensor<?xf32>
  %w = tensor.insert_slice %r into %x[0] [%n] [4] : tensor<?xf32> into tensor<?xf32>
  return %w : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.add"]} in %root : (!op) -> !op
    transform.structured.vectorize %g vector_sizes [16] : !op
    transform.yield
  }
}
