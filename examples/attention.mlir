// Teaches fusing through a softmax: softmax(Q K^T) V, eight queries at a time, so that the whole
// matrix of scores never exists. A softmax cannot be fused as it stands; decomposed into plain
// linalg ops it can, as long as the axis that it normalises is left whole.
//
//   transformd run examples/attention.mlir

func.func @attention(%q: tensor<32x16xf32>, %k: tensor<48x16xf32>, %v: tensor<48x16xf32>)
    -> tensor<32x16xf32> {
  %zero = arith.constant 0.0 : f32
  %no_scores = tensor.empty() : tensor<32x48xf32>
  %zero_scores = linalg.fill ins(%zero : f32) outs(%no_scores : tensor<32x48xf32>) -> tensor<32x48xf32>
  %scores = linalg.matmul
      indexing_maps = [affine_map<(i, j, d) -> (i, d)>, affine_map<(i, j, d) -> (j, d)>, affine_map<(i, j, d) -> (i, j)>]
      ins(%q, %k : tensor<32x16xf32>, tensor<48x16xf32>)
      outs(%zero_scores : tensor<32x48xf32>) -> tensor<32x48xf32>
  %weights = linalg.softmax dimension(1)
      ins(%scores : tensor<32x48xf32>) outs(%no_scores : tensor<32x48xf32>) -> tensor<32x48xf32>
  %no_output = tensor.empty() : tensor<32x16xf32>
  %zero_output = linalg.fill ins(%zero : f32) outs(%no_output : tensor<32x16xf32>) -> tensor<32x16xf32>
  %output = linalg.matmul {output}
      ins(%weights, %v : tensor<32x48xf32>, tensor<48x16xf32>)
      outs(%zero_output : tensor<32x16xf32>) -> tensor<32x16xf32>
  return %output : tensor<32x16xf32>
}

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %softmax = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    %steps = transform.structured.decompose_interface %softmax : (!op) -> !op

    // `fuse` tiles the last matmul by rows, and then fuses every producer that it can reach.
    %output = transform.structured.match attributes {output} in %root : (!op) -> !op
    %rows, %queries = transform.structured.fuse %output tile_sizes [8] {use_forall} : (!op) -> (!op, !op)

    // A producer is fused once for each use: CSE merges the copies. Slices of tensor.empty become
    // small empty tensors.
    %func = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %func {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.tensor.fold_tensor_empty
    } {apply_cse} : !op
    transform.yield
  }
}
