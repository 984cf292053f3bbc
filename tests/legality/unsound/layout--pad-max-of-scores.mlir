// The row maximum of Q*K is padded with 0.0: where all scores are -8, it gives 0.
// status: mismatch
// input 0: 1.0
// input 1: -0.5
!op = !transform.any_op

func.func @f(%q: tensor<8x16xf32>, %k: tensor<16x61xf32>) -> tensor<8xf32> {
  %zero = arith.constant 0.0 : f32
  %least = arith.constant 0xFF800000 : f32
  %e = tensor.empty() : tensor<8x61xf32>
  %z = linalg.fill ins(%zero : f32) outs(%e : tensor<8x61xf32>) -> tensor<8x61xf32>
  %s = linalg.matmul ins(%q, %k : tensor<8x16xf32>, tensor<16x61xf32>) outs(%z : tensor<8x61xf32>) -> tensor<8x61xf32>
  %o = tensor.empty() : tensor<8xf32>
  %i = linalg.fill ins(%least : f32) outs(%o : tensor<8xf32>) -> tensor<8xf32>
  %m = linalg.reduce { arith.maximumf } ins(%s : tensor<8x61xf32>) outs(%i : tensor<8xf32>) dimensions = [1]
  return %m : tensor<8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    %p, %pad, %cp = transform.structured.pad %g pad_to_multiple_of [8] {padding_values = [0.0 : f32, 0.0 : f32], padding_dimensions = [1]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
