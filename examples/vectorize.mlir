// Vectorizing a matmul whose sizes no register tile divides. Tiling bounds each loop by 4, 8 and 2;
// giving the same numbers as `vector_sizes` masks the lanes that the last tiles do not fill.
// Lower a vector size below its tile size to see the step refused: it would drop elements.
//
//   transformd run examples/vectorize.mlir

func.func @matmul(%a: tensor<13x19xf32>, %b: tensor<19x11xf32>, %c: tensor<13x11xf32>) -> tensor<13x11xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<13x19xf32>, tensor<19x11xf32>)
                     outs(%c : tensor<13x11xf32>) -> tensor<13x11xf32>
  return %0 : tensor<13x11xf32>
}

!op = !transform.any_op

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [4, 8, 2]
        : (!op) -> (!op, !op, !op, !op)
    transform.structured.vectorize %tile vector_sizes [4, 8, 2] {create_named_contraction} : !op

    %function = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %function {
      transform.apply_patterns.canonicalization
    } {apply_cse} : !op
    transform.yield
  }
}
