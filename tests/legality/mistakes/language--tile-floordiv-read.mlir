// status: failed
// Tiles cut through the runs of a repeat-each-element copy: refuse, or keep the values.
func.func @main() -> i32 {
  %src = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %dst = arith.constant dense<0> : tensor<8xi32>
  %g = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 3)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%src : tensor<3xi32>) outs(%dst : tensor<8xi32>) {
  ^bb0(%v: i32, %o: i32):
    linalg.yield %v : i32
  } -> tensor<8xi32>
  %lo = arith.constant 0 : index
  %one = arith.constant 1 : index
  %n = arith.constant 8 : index
  %h0 = arith.constant 0 : i32
  %ten = arith.constant 10 : i32
  %sum = scf.for %i = %lo to %n step %one iter_args(%h = %h0) -> i32 {
    %e = tensor.extract %g[%i] : tensor<8xi32>
    %s = arith.muli %h, %ten : i32
    %x = arith.addi %s, %e : i32
    scf.yield %x : i32
  }
  return %sum : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %t:2 = transform.structured.tile_using_for %op tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
