// status: failed
// Tiling a copy that reads its source backwards: refuse, or keep the values.
func.func @main() -> i32 {
  %src = arith.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  %dst = arith.constant dense<0> : tensor<6xi32>
  %g = linalg.generic {indexing_maps = [affine_map<(i) -> (5 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%src : tensor<6xi32>) outs(%dst : tensor<6xi32>) {
  ^bb0(%v: i32, %o: i32):
    linalg.yield %v : i32
  } -> tensor<6xi32>
  %lo = arith.constant 0 : index
  %one = arith.constant 1 : index
  %n = arith.constant 6 : index
  %h0 = arith.constant 0 : i32
  %ten = arith.constant 10 : i32
  %sum = scf.for %i = %lo to %n step %one iter_args(%h = %h0) -> i32 {
    %e = tensor.extract %g[%i] : tensor<6xi32>
    %s = arith.muli %h, %ten : i32
    %x = arith.addi %s, %e : i32
    scf.yield %x : i32
  }
  return %sum : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %t:2 = transform.structured.tile_using_for %op tile_sizes [3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
