// A handle is a list of payload ops. This script changes nothing: it finds ops, walks from one to
// the next, and reports what it found.
//
//   transformd run examples/match.mlir --trace
!op = !transform.any_op
!int = !transform.param<i64>

func.func @two_layers(%x: tensor<8x16xf32>, %w1: tensor<16x16xf32>,
                      %w2: tensor<16x16xf32>) -> tensor<8x16xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<8x16xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<8x16xf32>)
    -> tensor<8x16xf32>
  %hidden = linalg.matmul ins(%x, %w1 : tensor<8x16xf32>, tensor<16x16xf32>)
    outs(%zeros : tensor<8x16xf32>) -> tensor<8x16xf32>
  %out = linalg.matmul ins(%hidden, %w2 : tensor<8x16xf32>, tensor<16x16xf32>)
    outs(%zeros : tensor<8x16xf32>) -> tensor<8x16xf32>
  return %out : tensor<8x16xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %both = transform.structured.match ops{["linalg.matmul"]} in %root
      : (!op) -> !op
    %count = transform.num_associations %both : (!op) -> !int
    %first, %second = transform.split_handle %both : (!op) -> (!op, !op)
    %start = transform.get_producer_of_operand %second[2] : (!op) -> !op
    transform.debug.emit_remark_at %start, "the second sum starts here" : !op
    transform.print %first {name = "the first layer"} : !op
    transform.yield
  }
}
