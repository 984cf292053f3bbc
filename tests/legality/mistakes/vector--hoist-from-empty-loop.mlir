// Transfers are hoisted from a loop that does not run; the read is masked and the write is not.
// status: ok
// shapes: 4 3
func.func @f(%m: memref<4xi32>, %n: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %k7 = arith.constant 7 : i32
  %d = memref.dim %n, %c0 : memref<?xi32>
  %on = vector.constant_mask [2] : vector<4xi1>
  scf.for %i = %c5 to %d step %c1 {
    %x = vector.transfer_read %m[%c0], %k7, %on {in_bounds = [true]} : memref<4xi32>, vector<4xi32>
    %s = arith.addi %x, %x : vector<4xi32>
    vector.transfer_write %s, %m[%c0] {in_bounds = [true]} : vector<4xi32>, memref<4xi32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %h = transform.structured.hoist_redundant_vector_transfers %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
