// status: ok
// generalize then specialize turns an unsigned i8 matmul into a signed one.
!op = !transform.any_op

func.func @qgemm(%A: tensor<5x7xi8>, %B: tensor<7x3xi8>, %C: tensor<5x3xi32>) -> tensor<5x3xi32> {
  %D = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%A, %B : tensor<5x7xi8>, tensor<7x3xi8>) outs(%C : tensor<5x3xi32>) -> tensor<5x3xi32>
  return %D : tensor<5x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %g = transform.structured.generalize %mm : (!op) -> !op
    %s = transform.structured.specialize %g : (!op) -> !op
    transform.yield
  }
}
