// status: mismatch
// tile_using_forall over K with the zero fill fused in: each K chunk restarts from zero.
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
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %t, %f = transform.structured.tile_using_forall %mm tile_sizes [0, 0, 4] : (!op) -> (!op, !op)
    %ft, %f2 = transform.structured.fuse_into_containing_op %fill into %f : (!op, !op) -> (!op, !op)
    transform.yield
  }
}
