// A 258 by 258 affine nest with a plain diagonal dependence is unrolled and jammed.
// status: mismatch
// right value: 6
func.func @g(%m: memref<258x258xi32>) {
  %k1 = arith.constant 1 : i32
  affine.for %i = 1 to 257 {
    affine.for %j = 0 to 257 {
      %x = affine.load %m[%i - 1, %j + 1] : memref<258x258xi32>
      %y = arith.addi %x, %k1 : i32
      affine.store %y, %m[%i, %j] : memref<258x258xi32>
    }
  } {outer}
  return
}
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %k0 = arith.constant 0 : i32
  %m = memref.alloc() : memref<258x258xi32>
  linalg.fill ins(%k0 : i32) outs(%m : memref<258x258xi32>)
  call @g(%m) : (memref<258x258xi32>) -> ()
  %r = memref.load %m[%c6, %c1] : memref<258x258xi32>
  return %r : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %l = transform.structured.match ops{["affine.for"]} attributes {outer} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll_and_jam %l {factor = 2} : !transform.any_op
    transform.yield
  }
}
