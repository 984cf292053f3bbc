// Bufferization gives each tensor a buffer. An op writes into its destination's own buffer unless
// something still needs the old elements; then it gets a copy. Here `linalg.reduce` reads %c after
// the matmul has updated it, so all of %c is copied. `transformd.explain` has each allocation and
// copy say why. Move the two lines that sum %c above the matmul, and the copy is gone.
//
//   transformd run examples/bufferize.mlir

!matrix = tensor<64x64xf32>
!column = tensor<64xf32>

func.func @update(%a: !matrix, %b: !matrix, %c: !matrix, %sums: !column) -> (!matrix, !column) {
  %new = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%c : !matrix) -> !matrix

  %old_sums = linalg.reduce { arith.addf } ins(%c : !matrix)
                                           outs(%sums : !column) dimensions = [1]
  return %new, %old_sums : !matrix, !column
}

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.consumed}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loops:2 = transform.structured.tile_using_for %matmul tile_sizes [16, 16]
        : (!op) -> (!op, !op, !op)

    %module = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
        {bufferize_function_boundaries = true, transformd.explain} : (!op) -> !op

    // Each tile is computed where it belongs. This removes the copies of a tile onto itself.
    %function = transform.structured.match ops{["func.func"]} in %module : (!op) -> !op
    transform.apply_cse to %function : !op
    transform.apply_patterns to %function {
      transform.apply_patterns.canonicalization
    } : !op
    transform.yield
  }
}
