// A one-bit matrix product that sums modulo 2 is specialized: linalg.matmul would use or.
// status: failed
// right value: 0
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = arith.constant dense<true> : tensor<2x4xi1>
  %b = arith.constant dense<true> : tensor<4x2xi1>
  %z = arith.constant dense<false> : tensor<2x2xi1>
  %r = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%a, %b : tensor<2x4xi1>, tensor<4x2xi1>) outs(%z : tensor<2x2xi1>) {
  ^bb0(%x: i1, %y: i1, %s: i1):
    %p = arith.muli %x, %y : i1
    %t = arith.addi %s, %p : i1
    linalg.yield %t : i1
  } -> tensor<2x2xi1>
  %e = tensor.extract %r[%c1, %c0] : tensor<2x2xi1>
  %o = arith.extui %e : i1 to i32
  return %o : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %s = transform.structured.specialize %g : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
