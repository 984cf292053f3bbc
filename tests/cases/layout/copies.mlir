// RUN: transformd opt -transform-interpreter -split-input-file

!op = !transform.any_op
func.func @buffers(%a: memref<?x3xf32>, %b: memref<4x3xf32>) {
  linalg.copy
    ins(%a : memref<?x3xf32>) outs(%b : memref<4x3xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %c = transform.structured.linalg_copy_to_memref %op : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @insert(%a: tensor<1x3xf32>, %b: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %r = tensor.insert_slice %a into %b[1, 2] [1, 3] [1, 2] : tensor<1x3xf32> into tensor<4x8xf32>
  return %r : tensor<4x8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["tensor.insert_slice"]} in %root : (!op) -> !op
    %c = transform.structured.insert_slice_to_copy %op : (!op) -> !op
    %again = transform.structured.match ops{["tensor.insert_slice"]} in %root : (!op) -> !op
    %same = transform.structured.insert_slice_to_copy %again : (!op) -> !op
    transform.yield
  }
}
