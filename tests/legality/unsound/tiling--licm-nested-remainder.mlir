// A remainder inside a linalg.generic is hoisted from an empty loop, and divides by zero.
// status: ok
// shapes: 4 1
!op = !transform.any_op

func.func @f(%ids: tensor<4xi32>, %x: tensor<?xf32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %len = tensor.dim %x, %c0 : tensor<?xf32>
  %n = arith.subi %len, %c1 : index
  %n32 = arith.index_cast %n : index to i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %ids) -> tensor<4xi32> {
    %e = tensor.empty() : tensor<4xi32>
    %b = linalg.map ins(%ids : tensor<4xi32>) outs(%e : tensor<4xi32>) (%v: i32, %u: i32) {
      %m = arith.remui %v, %n32 : i32
      linalg.yield %m : i32
    }
    %s = linalg.add ins(%t, %b : tensor<4xi32>, tensor<4xi32>) outs(%t : tensor<4xi32>) -> tensor<4xi32>
    scf.yield %s : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %l = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.apply_licm to %l : !op
    transform.yield
  }
}
