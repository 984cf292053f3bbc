// status: failed
// verify: bounds
// Tiling a generic that reads x[12 - i] makes a slice with a negative offset. Numbers match by luck; --generate-runtime-verification aborts.
!op = !transform.any_op

func.func @f(%x: tensor<13xf32>, %o: tensor<13xf32>) -> tensor<13xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (12 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<13xf32>) outs(%o : tensor<13xf32>) {
  ^bb0(%v: f32, %u: f32):
    linalg.yield %v : f32
  } -> tensor<13xf32>
  return %r : tensor<13xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %t, %l = transform.structured.tile_using_for %g tile_sizes [4] : (!op) -> (!op, !op)
    transform.yield
  }
}
