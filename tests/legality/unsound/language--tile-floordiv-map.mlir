// status: failed
// Tiling a 2x upsample (x[i floordiv 2]) by an odd size reads the wrong elements.
!op = !transform.any_op

func.func @f(%x: tensor<7xf32>, %o: tensor<14xf32>) -> tensor<14xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<7xf32>) outs(%o : tensor<14xf32>) {
  ^bb0(%v: f32, %u: f32):
    linalg.yield %v : f32
  } -> tensor<14xf32>
  return %r : tensor<14xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %t, %l = transform.structured.tile_using_for %g tile_sizes [3] : (!op) -> (!op, !op)
    transform.yield
  }
}
