// A masked transfer pair on a carried tensor is hoisted: each trip must see the padding afresh.
// status: ok
func.func @f(%m: tensor<4xi32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %k0 = arith.constant 0 : i32
  %on = vector.constant_mask [2] : vector<4xi1>
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %m) -> tensor<4xi32> {
    %x = vector.transfer_read %a[%c0], %k0, %on : tensor<4xi32>, vector<4xi32>
    %t = vector.reduction <add>, %x : vector<4xi32> into i32
    %b = vector.broadcast %t : i32 to vector<4xi32>
    %s = arith.addi %x, %b : vector<4xi32>
    %w = vector.transfer_write %s, %a[%c0], %on : vector<4xi32>, tensor<4xi32>
    scf.yield %w : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %l = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.hoist_loop_invariant_subsets %l : !transform.any_op
    transform.yield
  }
}
