// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

!op = !transform.any_op
!int = !transform.param<i64>
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  // expected-remark @below {{first only}}
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @name_of(%target: !op {transform.readonly}) -> !op {
    transform.match.operation_name %target ["linalg.fill"] : !op
    transform.annotate %target "went_on" : !op
    transform.yield %target : !op
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %both = transform.structured.match ops{["linalg.fill", "linalg.matmul"]} in %root : (!op) -> !op
    %kept = transform.include @name_of failures(suppress) (%mm) : (!op) -> !op
    %one = transform.param.constant 1 -> !int
    %inner = transform.sequence %kept, %one : (!op, !int) -> !op failures(propagate) {
    ^bb0(%target: !op, %number: !int):
      transform.annotate %target "number" = %number : !op, !int
      transform.yield %target : !op
    }
    %shortest = transform.foreach %both, %one with_zip_shortest : !op, !int -> !op {
    ^bb0(%target: !op, %number: !int):
      transform.yield %target : !op
    }
    transform.debug.emit_remark_at %shortest, "first only" : !op
    transform.sequence failures(suppress) {
    ^bb0(%whole: !op):
      transform.match.operation_empty %whole : !op
      transform.annotate %whole "test.whole" : !op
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
  transform.named_sequence @name_of(%target: !op {transform.readonly}) -> !op {
    // expected-error @below {{wrong operation name}}
    transform.match.operation_name %target ["linalg.fill"] : !op
    transform.annotate %target "went_on" : !op
    transform.yield %target : !op
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %kept = transform.include @name_of failures(propagate) (%mm) : (!op) -> !op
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
    %both = transform.structured.match ops{["linalg.fill", "linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{prior targets' payload size (2) differs from payload size (1) of target %0 = "transform.structured.match"(%arg0) <{ops = ["linalg.matmul"]}> : (!transform.any_op) -> !transform.any_op}}
    transform.foreach %both, %mm : !op, !op {
    ^bb0(%a: !op, %b: !op):
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  // expected-note @below {{ancestor payload op}}
  // expected-note @below {{nested payload op}}
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    // expected-note @below {{handle to invalidated ops}}
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-note @below {{invalidated by this transform op that consumes its operand #0 and invalidates all handles to payload IR entities associated with this operand and entities nested in them}}
    transform.foreach %mm : !op {
    ^bb0(%target: !op):
      %tiled, %loop = transform.structured.tile_using_for %target tile_sizes [2] : (!op) -> (!op, !op)
    }
    // expected-error @below {{op uses a handle invalidated by a previously executed transform op}}
    transform.verify %mm : !op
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
    %found = transform.alternatives %f : !op -> !op {
    ^bb0(%scope: !op):
      %target = transform.structured.match ops{["linalg.matmul"]} in %scope : (!op) -> !op
      %tiled, %loop = transform.structured.tile_using_for %target tile_sizes [2] : (!op) -> (!op, !op)
      transform.annotate %scope "undone" : !op
      transform.match.operation_empty %loop : !op
      transform.yield %loop : !op
    }, {
    ^bb0(%scope: !op):
      %target = transform.structured.match ops{["linalg.fill"]} in %scope : (!op) -> !op
      transform.yield %target : !op
    }
    transform.annotate %found "second" : !op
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
    // expected-error @below {{all alternatives failed}}
    transform.alternatives %f : !op {
    ^bb0(%scope: !op):
      transform.match.operation_empty %scope : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  // expected-note @below {{scope}}
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{only isolated-from-above ops can be alternative scopes}}
    transform.alternatives %mm : !op {
    ^bb0(%scope: !op):
      transform.match.operation_empty %scope : !op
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
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %size = transform.tune.knob<"size"> = 2 from options = [2, 4] -> !int
    %range = transform.tune.knob<"range"> = 1 from options = {from = 0, to = 2} -> !int
    %chosen = transform.tune.alternatives<"by_param"> selected_region = %range : !int -> !op {
      transform.yield %fill : !op
    }, {
      transform.yield %mm : !op
    }
    transform.tune.alternatives<"fixed"> selected_region = 0 {
      transform.annotate %chosen "size" = %size : !op, !int
    }, {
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
    // expected-error @below {{non-deterministic choice "size" is only resolved through providing a `selected` attr}}
    %size = transform.tune.knob<"size"> options = [2, 4] -> !int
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
    // expected-error @below {{non-deterministic choice "open" is only resolved through providing a `selected_region` attr/param}}
    transform.tune.alternatives<"open"> {
    }, {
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
    %n = transform.param.constant 2 -> !int
    // expected-error @below {{'selected_region' attribute/param specifies region at index 2 while op has only 2 regions}}
    transform.tune.alternatives<"far"> selected_region = %n : !int {
    }, {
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
    %n = transform.param.constant "a" -> !any
    // expected-error @below {{param should hold exactly one integer attribute, got: "a"}}
    transform.tune.alternatives<"text"> selected_region = %n : !any {
    }, {
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @f(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %x: f32) -> tensor<4x6xf32> {
  %empty = tensor.empty() {map = affine_map<(d0) -> (d0)>} : tensor<4x6xf32>
  %fill = linalg.fill ins(%x : f32) outs(%empty : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
                     outs(%fill : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    transform.print
    transform.print %mm {name = "matmul"} : !op
    transform.print %f {skip_regions} : !op
    transform.print %fill {use_local_scope, assume_verified} : !op
    transform.yield
  }
}
