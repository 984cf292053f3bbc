// status: ok
// structured.fuse with a K tile pulls the zero fill inside the K loop: only the last K chunk survives.
!op = !transform.any_op

func.func @gemm(%A: tensor<7x13xf32>, %B: tensor<13x5xf32>) -> tensor<7x5xf32> {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<7x5xf32>
  %C = linalg.fill ins(%zero : f32) outs(%e : tensor<7x5xf32>) -> tensor<7x5xf32>
  %D = linalg.matmul ins(%A, %B : tensor<7x13xf32>, tensor<13x5xf32>) outs(%C : tensor<7x5xf32>) -> tensor<7x5xf32>
  return %D : tensor<7x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %t, %l:3 = transform.structured.fuse %mm tile_sizes [4, 4, 4] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}
