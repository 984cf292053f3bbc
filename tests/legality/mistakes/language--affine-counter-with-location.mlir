// An affine loop has a location on its counter, as mlir-opt prints it with --mlir-print-debuginfo.
// status: ok
func.func @f(%m: memref<4xi32>) {
  %k5 = arith.constant 5 : i32
  affine.for %i loc("kernel.c":3:8) = 0 to 4 {
    affine.store %k5, %m[%i] : memref<4xi32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.canonicalization
    } : !transform.any_op
    transform.yield
  }
}
