// A count of NaNs is vectorized with too few lanes.
// status: unverified
// shapes: 13 1
// input 0: 1.0 1.0 1.0 1.0 1.0 1.0 1.0 1.0 1.0 1.0 1.0 nan
// input 1: 0
!op = !transform.any_op

func.func @f(%x: tensor<?xf32>, %acc: tensor<1xi32>) -> tensor<1xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(b, k) -> (k)>, affine_map<(b, k) -> (b)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<?xf32>) outs(%acc : tensor<1xi32>) {
  ^bb0(%v: f32, %a: i32):
    %is = arith.cmpf uno, %v, %v : f32
    %n = arith.extui %is : i1 to i32
    %s = arith.addi %n, %a : i32
    linalg.yield %s : i32
  } -> tensor<1xi32>
  return %r : tensor<1xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    transform.structured.vectorize %g vector_sizes [1, 8] : !op
    transform.yield
  }
}
