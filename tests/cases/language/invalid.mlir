// RUN: transformd opt  -split-input-file -verify-diagnostics

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  // expected-note @below {{operation on recursion stack}}
  transform.named_sequence @a(%h: !op {transform.readonly}) {
    transform.include @b failures(propagate) (%h) : (!op) -> ()
    transform.yield
  }
  // expected-note @below {{operation on recursion stack}}
  transform.named_sequence @b(%h: !op {transform.readonly}) {
    transform.include @c failures(propagate) (%h) : (!op) -> ()
    transform.yield
  }
  // expected-error @below {{recursion not allowed in named sequences}}
  transform.named_sequence @c(%h: !op {transform.readonly}) {
    transform.include @a failures(propagate) (%h) : (!op) -> ()
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  // expected-error @below {{recursion not allowed in named sequences}}
  transform.named_sequence @a(%h: !op {transform.readonly}) {
    transform.include @a failures(propagate) (%h) : (!op) -> ()
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  // expected-error @below {{argument #0 is consumed in the body but is not marked as such}}
  transform.named_sequence @a(%h: !op {transform.readonly}) {
    %tiled, %loop = transform.structured.tile_using_for %h tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  // expected-warning @below {{op argument #0 is not consumed in the body but is marked as consumed}}
  transform.named_sequence @a(%h: !op {transform.consumed}) {
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @a(%h: !op) {
    transform.yield
  }
  transform.named_sequence @b(%h: !op {transform.readonly}) {
    // expected-error @below {{TransformOpInterface requires memory effects on operands to be specified}}
    // expected-note @below {{no effects specified for operand #0}}
    transform.include @a failures(propagate) (%h) : (!op) -> ()
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @b(%h: !op {transform.readonly}) {
    // expected-error @below {{'transform.include' op does not reference a named transform sequence}}
    transform.include @missing failures(propagate) (%h) : (!op) -> ()
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
module attributes {transform.with_named_sequence} {
  transform.named_sequence @a(%h: !val {transform.readonly}) {
    transform.yield
  }
  transform.named_sequence @b(%h: !op {transform.readonly}) {
    // expected-error @below {{'transform.include' op operand type mismatch: expected operand type '!transform.any_value', but provided '!transform.any_op' for operand number 0}}
    transform.include @a failures(propagate) (%h) : (!op) -> ()
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{'transform.sequence' op block argument #0 has more than one potential consumer}}
    transform.sequence %mm : !op failures(propagate) {
    ^bb0(%h: !op):
      // expected-note @below {{used here as operand #0}}
      %tiled, %loop = transform.structured.tile_using_for %h tile_sizes [2] : (!op) -> (!op, !op)
      // expected-note @below {{used here as operand #0}}
      %again:2 = transform.structured.tile_using_for %h tile_sizes [2] : (!op) -> (!op, !op)
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{'transform.foreach' op expects the same number of targets as the body has block arguments}}
    transform.foreach %mm : !op {
    ^bb0(%a: !op, %b: !op):
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{'transform.foreach' op expects co-indexed targets and the body's block arguments to have the same op/value/param type}}
    transform.foreach %mm : !op {
    ^bb0(%a: !val):
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{'transform.foreach' op expects co-indexed targets and the body's block arguments to have the same op/value/param type}}
    transform.foreach %mm : !op {
    ^bb0(%a: !transform.op<"linalg.matmul">):
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{'transform.foreach' op expects the same number of results as the yield terminator has operands}}
    %r = transform.foreach %mm : !op -> !op {
    ^bb0(%a: !op):
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{'transform.foreach' op expects co-indexed results and yield operands to have the same op/value/param type}}
    %r = transform.foreach %mm : !op -> !transform.op<"linalg.matmul"> {
    ^bb0(%a: !op):
      transform.yield %a : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{'transform.alternatives' op expects terminator operands to have the same type as results of the operation}}
    // expected-note @below {{terminator}}
    %r = transform.alternatives %f : !op -> !op {
    ^bb0(%a: !op):
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{'transform.split_handle' op overflow_result is not a valid result index}}
    %a = transform.split_handle %mm {overflow_result = 1} : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
!int = !transform.param<i64>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{'transform.split_handle' op expects result types to implement the same transform interface as the operand type}}
    %a = transform.split_handle %mm : (!op) -> !int
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{expected the type of the parameter attribute ('i64') to match the parameter type ('i32')}}
    %n = transform.num_associations %mm : (!op) -> !transform.param<i32>
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{'transform.get_result' op expected the listed values to be unique}}
    %v = transform.get_result %mm[0, 0] : (!op) -> !val
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{'transform.apply_patterns' op expected children ops to implement PatternDescriptorOpInterface}}
    transform.apply_patterns to %f {
      // expected-note @below {{op without interface}}
      transform.verify %f : !op
    } : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
!int = !transform.param<i64>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    // expected-error @below {{'transform.tune.knob' op provided `selected` attribute is not an element of `options` array of attributes}}
    %k = transform.tune.knob<"k"> = 3 from options = [2, 4] -> !int
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    // expected-error @below {{'transform.tune.alternatives' op 'selected_region' attribute specifies region at index 2 while op has only 2 regions}}
    transform.tune.alternatives<"k"> selected_region = 2 {
    }, {
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    // expected-error @below {{'transform.yield' op expected terminator to have as many operands as the parent op has results}}
    %r = transform.tune.alternatives<"k"> -> !op {
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
!int = !transform.param<i64>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{'transform.match.structured.rank' op expects parent op to be 'transform.match.structured'}}
    %r = transform.match.structured.rank %mm : (!op) -> !int
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{'transform.match.structured.body' op only one of {"reduction_position", "passthrough", "elementwise", "contraction"} is allowed}}
      transform.match.structured.body %op {passthrough, elementwise} : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{'transform.match.structured.dim' op cannot request the same dimension to be both parallel and reduction}}
      transform.match.structured.dim %op[0] {parallel, reduction} : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{'transform.match.structured.input' op "permutation" and "projected_permutation" are mutually exclusive}}
      transform.match.structured.input %op[0] {permutation, projected_permutation} : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{'transform.match.structured.input' op cannot bind multiple inputs/inits to the same value}}
      %v = transform.match.structured.input %op[0, 1] : (!op) -> !val
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
!int = !transform.param<i64>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{'transform.match.structured.input' op result #0 must be transform operation or value handle or , but got '!transform.param<i64>'}}
      %v = transform.match.structured.input %op[0] : (!op) -> !int
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{'transform.match.structured.result' op expects either the any/single keyword or the type value handle result type}}
      %v = transform.match.structured.result %op[0] any : (!op) -> !val
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{'transform.match.structured' op expects nested operations to implement MatchOpInterface}}
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-note @below {{offending operation}}
      transform.annotate %op "a" : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
!int = !transform.param<i64>
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.match.structured %mm : !op {
    ^bb0(%op: !op):
      // expected-error @below {{'transform.match.structured.rank' op expected predicate to apply to the surrounding structured op}}
      %r = transform.match.structured.rank %mm : (!op) -> !int
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @linalg(%candidate: !op {transform.readonly}) -> !op {
    transform.match.operation_name %candidate ["linalg.fill", "linalg.matmul"] : !op
    transform.yield %candidate : !op
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{unresolved action symbol @missing}}
    %g = transform.foreach_match in %f @linalg -> @missing : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @linalg(%candidate: !op {transform.readonly}) -> !op {
    transform.match.operation_name %candidate ["linalg.fill", "linalg.matmul"] : !op
    transform.yield %candidate : !op
  }
  transform.named_sequence @act() {
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{mismatching number of matcher results and action arguments between @linalg (1) and @act (0)}}
    %g = transform.foreach_match in %f @linalg -> @act : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
module attributes {transform.with_named_sequence} {
  transform.named_sequence @linalg(%candidate: !op {transform.readonly}) -> !op {
    transform.match.operation_name %candidate ["linalg.fill", "linalg.matmul"] : !op
    transform.yield %candidate : !op
  }
  transform.named_sequence @act(%v: !val {transform.readonly}) {
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{mismatching type interfaces for matcher result and action argument #0of matcher @linalg and action @act}}
    %g = transform.foreach_match in %f @linalg -> @act : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @linalg(%candidate: !op {transform.readonly}) -> !op {
    transform.match.operation_name %candidate ["linalg.fill", "linalg.matmul"] : !op
    transform.yield %candidate : !op
  }
  // expected-note @below {{symbol declaration}}
  transform.named_sequence @act(%v: !op {transform.readonly}) {
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{the number of action results (0) for @act doesn't match the number of extra op results (1)}}
    %g:2 = transform.foreach_match in %f @linalg -> @act : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  // expected-note @below {{symbol declaration}}
  transform.named_sequence @linalg(%candidate: !op {transform.readonly}) -> !op {
    transform.match.operation_name %candidate ["linalg.fill", "linalg.matmul"] : !op
    transform.yield %candidate : !op
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @below {{the number of operands (2) doesn't match the number of matcher arguments (1) for @linalg}}
    %g = transform.foreach_match in %f, %mm @linalg -> @linalg : (!op, !op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
!val = !transform.any_value
module attributes {transform.with_named_sequence} {
  transform.named_sequence @linalg(%candidate: !op {transform.readonly}) -> !op {
    transform.match.operation_name %candidate ["linalg.fill", "linalg.matmul"] : !op
    transform.yield %candidate : !op
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{mismatching type interfaces for matcher result and op result #0}}
    %g = transform.collect_matching @linalg in %f : (!op) -> !val
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @linalg(%candidate: !op {transform.readonly}) -> !op {
    transform.match.operation_name %candidate ["linalg.fill", "linalg.matmul"] : !op
    transform.yield %candidate : !op
  }
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{expected the matcher to yield as many values as op has results (0), got 1}}
    transform.collect_matching @linalg in %f : (!op) -> ()
    transform.yield
  }
}

// -----

// The second predicate has the types and attributes of the first.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @like(%op: !transform.any_op {transform.readonly}) {
    transform.match.structured %op : !transform.any_op {
    ^bb0(%own: !transform.any_op):
      %a = transform.match.structured.rank %own : (!transform.any_op) -> !transform.param<i64>
      // expected-error @below {{expected predicate to apply to the surrounding structured op}}
      %b = transform.match.structured.rank %op : (!transform.any_op) -> !transform.param<i64>
    }
    transform.yield
  }
}
