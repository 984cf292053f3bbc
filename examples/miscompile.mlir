// This script is wrong, and mlir-opt accepts it. Padding with 0.0 is harmless in a sum, but this
// is a maximum: a row of negative numbers now gives 0. transformd sees that in the op's body,
// and refuses the step.
//
//   transformd run examples/miscompile.mlir
!op = !transform.any_op

func.func @row_max(%x: tensor<6x13xf32>, %start: tensor<6xf32>) -> tensor<6xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<6x13xf32>) outs(%start : tensor<6xf32>) {
  ^bb0(%value: f32, %best: f32):
    %larger = arith.maximumf %value, %best : f32
    linalg.yield %larger : f32
  } -> tensor<6xf32>
  return %0 : tensor<6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %max = transform.structured.match ops{["linalg.generic"]} in %root
      : (!op) -> !op
    %padded, %pad, %copy = transform.structured.pad %max pad_to_multiple_of [8]
      {padding_values = [0.0 : f32, 0.0 : f32], padding_dimensions = [1]}
      : (!op) -> (!op, !op, !op)
    %tile, %loop = transform.structured.tile_using_for %padded tile_sizes [2, 0]
      : (!op) -> (!op, !op)
    transform.yield
  }
}
