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
    %t, %l:2 = transform.structured.tile_using_for %op tile_sizes [4, 0, 4] : (!op) -> (!op, !op, !op)
    %p = transform.structured.promote %t {use_alloca, alignment = 16, operands_to_promote = [0, 2]} : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @tiles(%a: memref<9x7xf32>, %b: memref<7x5xf32>, %c: memref<9x5xf32>) {
  linalg.matmul
    ins(%a, %b : memref<9x7xf32>, memref<7x5xf32>) outs(%c : memref<9x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %t, %l:2 = transform.structured.tile_using_for %op tile_sizes [4, 0, 4] : (!op) -> (!op, !op, !op)
    %p = transform.structured.promote %t {use_original_subview_size, operands_to_promote = [1]} : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @tiles(%a: memref<9x7xf32>, %b: memref<7x5xf32>, %c: memref<9x5xf32>) {
  linalg.matmul
    ins(%a, %b : memref<9x7xf32>, memref<7x5xf32>) outs(%c : memref<9x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %t, %l:2 = transform.structured.tile_using_for %op tile_sizes [4, 0, 4] : (!op) -> (!op, !op, !op)
    %p = transform.structured.promote %t {use_full_tiles_by_default, memory_space = 3} : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @tiles(%a: memref<9x7xf32>, %b: memref<7x5xf32>, %c: memref<9x5xf32>) {
  linalg.matmul
    ins(%a, %b : memref<9x7xf32>, memref<7x5xf32>) outs(%c : memref<9x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %t, %l:2 = transform.structured.tile_using_for %op tile_sizes [4, 0, 4] : (!op) -> (!op, !op, !op)
    %p = transform.structured.promote %t {mapping = [#gpu.memory_space<private>], operands_to_promote = [2]} : (!op) -> !op
    transform.yield
  }
}
