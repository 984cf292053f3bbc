// Packing gives a matmul the blocked layout that a register kernel wants: each tile of A, B and C
// becomes contiguous. 4, 8 and 2 do not divide 13, 11 and 19, so the last tiles are filled with
// zeros, which add nothing to a sum of products.
//
//   transformd run examples/packed-matmul.mlir

func.func @matmul(%a: tensor<13x19xf32>, %b: tensor<19x11xf32>, %c: tensor<13x11xf32>) -> tensor<13x11xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<13x19xf32>, tensor<19x11xf32>)
                     outs(%c : tensor<13x11xf32>) -> tensor<13x11xf32>
  return %0 : tensor<13x11xf32>
}

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op

    // Six loops now: three over the tiles, then m, n and k within one.
    %packed = transform.structured.pack %matmul packed_sizes = [4, 8, 2] : (!op) -> !op

    // Store B one panel of columns after another, with n innermost: the order the kernel reads.
    %pack_b = transform.get_producer_of_operand %packed[1] : (!op) -> !op
    %blocked, %new_pack, %no_unpack = transform.structured.pack_transpose %pack_b
      with_compute_op(%packed) outer_perm = [1, 0] inner_perm = [1, 0] : (!op, !op) -> (!op, !op, !op)

    // Loop over the tiles, and drop the axes of size 1 to leave a 4x8x2 kernel.
    %kernel, %loops:3 = transform.structured.tile_using_for %blocked tile_sizes [1, 1, 1]
      : (!op) -> (!op, !op, !op, !op)
    %func = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %func {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
      transform.apply_patterns.canonicalization
    } : !op
    transform.yield
  }
}
