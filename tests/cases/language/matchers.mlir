// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  // expected-remark @below {{linalg}}
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  // expected-remark @below {{linalg}}
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @linalg(%candidate: !op {transform.readonly}) -> !op {
    transform.match.operation_name %candidate ["linalg.fill", "linalg.matmul"] : !op
    transform.yield %candidate : !op
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %found = transform.collect_matching @linalg in %root : (!op) -> !op
    transform.debug.emit_remark_at %found, "linalg" : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
!int = !transform.param<i64>
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @linalg(%candidate: !op {transform.readonly}) -> !op {
    transform.match.operation_name %candidate ["linalg.fill", "linalg.matmul"] : !op
    transform.yield %candidate : !op
  }
  transform.named_sequence @operands(%target: !op {transform.readonly}) -> !val {
    %all = transform.get_operand %target[all] : (!op) -> !val
    transform.yield %all : !val
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %g, %operands = transform.foreach_match restrict_root flatten_results in %f @linalg -> @operands : (!op) -> (!op, !val)
    %n = transform.num_associations %operands : (!val) -> !int
    // expected-remark @below {{5 : i64}}
    transform.debug.emit_param_as_remark %n : !int
    transform.yield
  }
}

// -----

!op = !transform.any_op
!int = !transform.param<i64>
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @fill(%candidate: !op {transform.readonly}, %size: !int {transform.readonly}) -> (!op, !int) {
    transform.match.operation_name %candidate ["linalg.fill"] : !op
    transform.yield %candidate, %size : !op, !int
  }
  transform.named_sequence @tile(%target: !op {transform.consumed}, %size: !int {transform.readonly}) {
    %tiled, %loop = transform.structured.tile_using_for %target tile_sizes [%size] : (!op, !int) -> (!op, !op)
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %size = transform.param.constant 2 -> !int
    %g = transform.foreach_match in %f, %size @fill -> @tile : (!op, !int) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  // expected-note @below {{when applied to this matching payload}}
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  // expected-note @below {{when applied to this matching payload}}
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @linalg(%candidate: !op {transform.readonly}) -> !op {
    transform.match.operation_name %candidate ["linalg.fill", "linalg.matmul"] : !op
    transform.yield %candidate : !op
  }
  // expected-note @below {{failed action: operation is not empty}}
  transform.named_sequence @fail(%target: !op {transform.readonly}) {
    transform.match.operation_empty %target : !op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{actions failed}}
    %g = transform.foreach_match in %f @linalg -> @fail : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
!int = !transform.param<i64>
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  // expected-remark @below {{init}}
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  // expected-remark @below {{user}}
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      transform.match.structured.body %op {contraction = ["arith.mulf", "arith.addf"]} : !op
      transform.match.structured.body %op {reduction_position = 0} : !op
      %batch, %m, %n, %k = transform.match.structured.classify_contraction_dims %op : (!op) -> (!int, !int, !int, !int)
      %rank = transform.match.structured.rank %op : (!op) -> !int
      %inputs = transform.match.structured.num_inputs %op : (!op) -> !int
      %inits = transform.match.structured.num_inits %op : (!op) -> !int
      %extents = transform.match.structured.dim %op[except(-1)] {parallel} : (!op) -> !int
      transform.match.structured.dim %op[-1] {reduction} : !op
      %value = transform.match.structured.input %op[0] {projected_permutation} : (!op) -> !val
      %width = transform.match.structured.elemental_bitwidth %value : (!val) -> !int
      %facts = transform.merge_handles %batch, %m, %n, %k, %rank, %inputs, %inits, %extents, %width : !int
      // expected-remark @below {{0 : i64, 1 : i64, 2 : i64, 3 : i64, 2 : i64, 1 : i64, 4 : i64, 6 : i64, 32 : i64}}
      transform.debug.emit_param_as_remark %facts : !int
      %map = transform.match.structured.input %op[-1] : (!op) -> !transform.affine_map
      // expected-remark @below {{affine_map<(d0, d1, d2) -> (d2, d1)>}}
      transform.debug.emit_param_as_remark %map : !transform.affine_map
      %producer = transform.match.structured.init %op[0] : (!op) -> !op
      transform.debug.emit_remark_at %producer, "init" : !op
      %user = transform.match.structured.result %op[0] single : (!op) -> !op
      transform.debug.emit_remark_at %user, "user" : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
!int = !transform.param<i64>
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %rank, %late = transform.match.structured failures(suppress) %mm : (!op) -> (!int, !int) {
    ^bb0(%op: !op):
      %r = transform.match.structured.rank %op : (!op) -> !int
      transform.match.structured.body %op {elementwise} : !op
      %n = transform.match.structured.num_inits %op : (!op) -> !int
      transform.match.structured.yield %r, %n : !int, !int
    }
    %found = transform.merge_handles %rank, %late : !int
    // expected-remark @below {{3 : i64}}
    transform.debug.emit_param_as_remark %found : !int
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{expected a Linalg op}}
    transform.match.structured %f : !op {
    ^bb0(%op: !op):
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %both = transform.structured.match ops{["linalg.fill", "linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{SingleOpMatchOpTrait requires the operand handle to point to a single payload op}}
    transform.match.structured %both : !op {
    ^bb0(%op: !op):
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{not a passthrough}}
      transform.match.structured.body %op {passthrough} : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{contraction: expected reduction/elementwise op kind not satisfied}}
      transform.match.structured.body %op {contraction = ["arith.muli", "arith.addi"]} : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{unknown body condition}}
      transform.match.structured.body %op : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{expects dimension #2 to be parallel}}
      transform.match.structured.dim %op[all] {parallel} : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  // expected-note @below {{while considering dimensions of this payload operation}}
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{position overflow 3 (updated from 3) for maximum 3}}
      transform.match.structured.dim %op[3] : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{the indexing map for output(init) #0 is not a permutation}}
      transform.match.structured.init %op[0] {permutation} : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{the indexing map for input #0 is not a permutation}}
      transform.match.structured.input %op[all] {permutation} : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{input #0 is not produced by an operation}}
      %p = transform.match.structured.input %op[0] : (!op) -> !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{position 1 overflows the number of results(ints) of the payload operation}}
      %r = transform.match.structured.result %op[1] : (!op) -> !val
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
!int = !transform.param<i64>
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{could not infer convolution dimensions}}
      %d:8 = transform.match.structured.classify_convolution_dims %op : (!op) -> (!int, !int, !int, !int, !int, !int, !int, !int)
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    transform.match.structured %fill : !op {
    ^bb0(%op: !op):
      // expected-error @below {{could not match reduction}}
      transform.match.structured.body %op {reduction_position = 0} : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    transform.match.structured %fill : !op {
    ^bb0(%op: !op):
      // expected-error @below {{contraction: expected block with 3 arguments}}
      transform.match.structured.body %op {contraction = ["a", "b"]} : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
!any = !transform.any_param
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %a = transform.param.constant 1 -> !any
    %b = transform.param.constant 2 -> !any
    transform.match.param.cmpi lt %a, %b : !any
    transform.yield
  }
}

// -----

!op = !transform.any_op
!any = !transform.any_param
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    // expected-note @below {{value # 0 associated with the parameter defined here}}
    %a = transform.param.constant 1 -> !any
    %b = transform.param.constant 2 -> !any
    // expected-error @below {{expected parameter to be greater than or equal to 2, got 1}}
    transform.match.param.cmpi ge %a, %b : !any
    transform.yield
  }
}

// -----

!op = !transform.any_op
!any = !transform.any_param
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %a = transform.param.constant 1 : i32 -> !any
    %b = transform.param.constant 1 -> !any
    // expected-error @below {{mismatching integer attribute types in parameter #0}}
    transform.match.param.cmpi eq %a, %b : !any
    transform.yield
  }
}

// -----

!op = !transform.any_op
!any = !transform.any_param
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %a = transform.param.constant "a" -> !any
    %b = transform.param.constant 1 -> !any
    // expected-error @below {{non-integer parameter value not expected}}
    transform.match.param.cmpi eq %a, %b : !any
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %both = transform.structured.match ops{["linalg.fill", "linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{AtMostOneOpMatcherOpTrait requires the operand handle to point to at most one payload op}}
    transform.match.operation_empty %both : !op
    transform.yield
  }
}
