// RUN: transformd opt --transform-interpreter
!a = tensor<3x5xf32>
!b = tensor<5x4xf32>
!c = tensor<3x4xf32>

func.func @bias(%a: !a, %b: !b, %c: !c) -> !c {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : !c
  %z = linalg.fill ins(%zero : f32) outs(%e : !c) -> !c
  %m = linalg.matmul ins(%a, %b : !a, !b) outs(%z : !c) -> !c
  %r = linalg.add ins(%m, %c : !c, !c) outs(%e : !c) -> !c
  return %r : !c
}

func.func @two_products(%a: !a, %b: !b, %d: !a) -> !c {
  %z = arith.constant dense<0.0> : !c
  %m = linalg.matmul ins(%a, %b : !a, !b) outs(%z : !c) -> !c
  %n = linalg.matmul ins(%d, %b : !a, !b) outs(%z : !c) -> !c
  %r = linalg.add ins(%n, %m : !c, !c) outs(%z : !c) -> !c
  return %r : !c
}

func.func @starts_from_ones(%a: !a, %b: !b, %c: !c) -> !c {
  %z = arith.constant dense<1.0> : !c
  %m = linalg.matmul ins(%a, %b : !a, !b) outs(%z : !c) -> !c
  %r = linalg.add ins(%m, %c : !c, !c) outs(%z : !c) -> !c
  return %r : !c
}

func.func @term_comes_later(%a: !a, %b: !b, %c: !c) -> !c {
  %z = arith.constant dense<0.0> : !c
  %m = linalg.matmul ins(%a, %b : !a, !b) outs(%z : !c) -> !c
  %t = linalg.negf ins(%c : !c) outs(%z : !c) -> !c
  %r = linalg.add ins(%m, %t : !c, !c) outs(%z : !c) -> !c
  return %r : !c
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.linalg.fold_add_into_dest
    } : !transform.any_op
    transform.yield
  }
}
