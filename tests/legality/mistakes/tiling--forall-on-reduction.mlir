// status: mismatch
// The reduction dimension is spread over parallel threads: warn or refuse.
func.func @main() -> i32 {
  %w = arith.constant dense<[[1, 0, 2, 1], [0, 1, 1, 3], [2, 2, 0, 1]]> : tensor<3x4xi32>
  %v = arith.constant dense<1> : tensor<4xi32>
  %y = arith.constant dense<0> : tensor<3xi32>
  %g = linalg.matvec ins(%w, %v : tensor<3x4xi32>, tensor<4xi32>) outs(%y : tensor<3xi32>) -> tensor<3xi32>
  %lo = arith.constant 0 : index
  %one = arith.constant 1 : index
  %n = arith.constant 3 : index
  %h0 = arith.constant 0 : i32
  %ten = arith.constant 10 : i32
  %sum = scf.for %i = %lo to %n step %one iter_args(%h = %h0) -> i32 {
    %e = tensor.extract %g[%i] : tensor<3xi32>
    %s = arith.muli %h, %ten : i32
    %x = arith.addi %s, %e : i32
    scf.yield %x : i32
  }
  return %sum : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!transform.any_op) -> !transform.any_op
    %t:2 = transform.structured.tile_using_forall %op num_threads [1, 2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
