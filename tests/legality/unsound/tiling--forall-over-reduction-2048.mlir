// Four threads split the sum of a 2048^3 matmul, and each writes the whole result.
// status: mismatch
!op = !transform.any_op

func.func @gemm(%A: tensor<2048x2048xf32>, %B: tensor<2048x2048xf32>, %C: tensor<2048x2048xf32>) -> tensor<2048x2048xf32> {
  %D = linalg.matmul ins(%A, %B : tensor<2048x2048xf32>, tensor<2048x2048xf32>) outs(%C : tensor<2048x2048xf32>) -> tensor<2048x2048xf32>
  return %D : tensor<2048x2048xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %t, %f = transform.structured.tile_using_forall %mm tile_sizes [0, 0, 512] : (!op) -> (!op, !op)
    transform.yield
  }
}
