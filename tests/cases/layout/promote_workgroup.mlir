// RUN: transformd opt -transform-interpreter -split-input-file

!op = !transform.any_op
func.func @tiles(%a: memref<9x7xf32>, %b: memref<7x5xf32>, %c: memref<9x5xf32>) {
  linalg.matmul
    ins(%a, %b : memref<9x7xf32>, memref<7x5xf32>) outs(%c : memref<9x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %t, %l = transform.structured.tile_using_for %op tile_sizes [3] : (!op) -> (!op, !op)
    %p = transform.structured.promote %t {mapping = [#gpu.memory_space<workgroup>], operands_to_promote = [2]} : (!op) -> !op
    transform.yield
  }
}
