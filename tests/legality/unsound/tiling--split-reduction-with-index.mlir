// status: ok
// split_reduction does not remap linalg.index in the body.
!op = !transform.any_op

func.func @f(%x: tensor<5x12xf32>, %acc: tensor<5xf32>) -> tensor<5xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<5x12xf32>) outs(%acc : tensor<5xf32>) {
  ^bb0(%v: f32, %a: f32):
    %k = linalg.index 1 : index
    %k32 = arith.index_cast %k : index to i32
    %w = arith.sitofp %k32 : i32 to f32
    %p = arith.mulf %v, %w : f32
    %s = arith.addf %p, %a : f32
    linalg.yield %s : f32
  } -> tensor<5xf32>
  return %r : tensor<5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %i, %f, %s, %c = transform.structured.split_reduction %g {split_factor = 3, insert_split_dimension = 0} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}
