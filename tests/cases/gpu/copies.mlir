// RUN: transformd opt -transform-interpreter -split-input-file
func.func @copy(%a: tensor<4x16xf32>, %b: tensor<4x16xf32>) -> tensor<4x16xf32> {
  %0 = linalg.copy ins(%a : tensor<4x16xf32>) outs(%b : tensor<4x16xf32>) -> tensor<4x16xf32>
  return %0 : tensor<4x16xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.gpu.map_copy_to_threads %op total_num_threads = 32 desired_bit_alignment = 128
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
func.func @copy(%a: tensor<3x12xf32>, %b: tensor<3x12xf32>) -> tensor<3x12xf32> {
  %0 = linalg.copy ins(%a : tensor<3x12xf32>) outs(%b : tensor<3x12xf32>) -> tensor<3x12xf32>
  return %0 : tensor<3x12xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.gpu.map_copy_to_threads %op total_num_threads = 32 desired_bit_alignment = 128
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
func.func @copy(%a: tensor<6x10x12xi8>, %b: tensor<6x10x12xi8>) -> tensor<6x10x12xi8> {
  %0 = linalg.copy ins(%a : tensor<6x10x12xi8>) outs(%b : tensor<6x10x12xi8>) -> tensor<6x10x12xi8>
  return %0 : tensor<6x10x12xi8>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.gpu.map_copy_to_threads %op total_num_threads = 100 desired_bit_alignment = 32
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
func.func @copy(%a: tensor<5x24xf32>, %b: tensor<5x24xf32>) -> tensor<5x24xf32> {
  %0 = linalg.copy ins(%a : tensor<5x24xf32>) outs(%b : tensor<5x24xf32>) -> tensor<5x24xf32>
  return %0 : tensor<5x24xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.gpu.map_copy_to_threads %op total_num_threads = 32 desired_bit_alignment = 48
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
