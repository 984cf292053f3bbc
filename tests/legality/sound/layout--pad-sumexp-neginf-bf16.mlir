// A sum of exp in bf16 is padded with -inf.
// status: ok
!op = !transform.any_op

func.func @f(%x: tensor<64x1001xbf16>, %acc: tensor<64xbf16>) -> tensor<64xbf16> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<64x1001xbf16>) outs(%acc : tensor<64xbf16>) {
  ^bb0(%v: bf16, %a: bf16):
    %e = math.exp %v : bf16
 %s = arith.addf %e, %a : bf16
    linalg.yield %s : bf16
  } -> tensor<64xbf16>
  return %r : tensor<64xbf16>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %g = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %p, %pad, %cp = transform.structured.pad %g pad_to_multiple_of [8] {padding_values = [0xFF80 : bf16, 0.0 : bf16], padding_dimensions = [1]} : (!op) -> (!op, !op, !op)
    %i, %f, %s, %c = transform.structured.split_reduction %p {split_factor = 8, insert_split_dimension = 0} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}
