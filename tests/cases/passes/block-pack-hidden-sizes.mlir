// RUN: transformd opt --linalg-block-pack-matmul="block-factors=2,4,3 allow-padding=false"
!any = tensor<?x?xf32>
func.func @cast(%s: tensor<12x12xf32>) -> !any {
  %a = tensor.cast %s : tensor<12x12xf32> to !any
  %r = linalg.matmul ins(%a, %a : !any, !any) outs(%a : !any) -> !any
  return %r : !any
}
