// status: mismatch
// tile_using_forall over K: threads race on the same output tile. Right when run sequentially, intermittently wrong on real threads.
!op = !transform.any_op

func.func @gemm(%A: tensor<7x4099xf32>, %B: tensor<4099x5xf32>, %C: tensor<7x5xf32>) -> tensor<7x5xf32> {
  %D = linalg.matmul ins(%A, %B : tensor<7x4099xf32>, tensor<4099x5xf32>) outs(%C : tensor<7x5xf32>) -> tensor<7x5xf32>
  return %D : tensor<7x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %t, %f = transform.structured.tile_using_forall %mm tile_sizes [0, 0, 1025] : (!op) -> (!op, !op)
    transform.yield
  }
}
