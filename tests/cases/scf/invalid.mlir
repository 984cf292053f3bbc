// RUN: transformd opt -split-input-file -verify-diagnostics
func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.if' op along control flow edge from Operation scf.yield to parent: successor operand type #0 'f32' should match successor input type #0 'i32'}}
  // expected-note @below {{region branch point}}
  %0 = scf.if %c -> i32 { scf.yield %x : f32 } else { scf.yield %x : f32 }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.if' op along control flow edge from Operation scf.yield to parent: region branch point has 1 operands, but region successor needs 2 inputs}}
  // expected-note @below {{region branch point}}
  %0:2 = scf.if %c -> (f32, f32) { scf.yield %x : f32 } else { scf.yield %x : f32 }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.if' op must have an else block if defining values}}
  %0 = scf.if %c -> f32 { scf.yield %x : f32 }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'func.return' op expects parent op 'func.func'}}
  scf.if %c { func.return }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.while' op along control flow edge from Operation scf.condition to Region #1: region branch point has 0 operands, but region successor needs 1 inputs}}
  // expected-note @below {{region branch point}}
  scf.while : () -> () { scf.condition(%c) } do { ^bb0(%a: i32): scf.yield }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.while' op along control flow edge from Operation scf.yield to Region #0: successor operand type #0 'index' should match successor input type #0 'f32'}}
  // expected-note @below {{region branch point}}
  scf.while (%a = %x) : (f32) -> () { scf.condition(%c) } do { scf.yield %n : index }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{custom op 'scf.while' expected as many input types as operands (expected 1 got 0)}}
  scf.while (%a = %x) : () -> () { scf.condition(%c) } do { scf.yield }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.while' op expects the 'before' region to terminate with 'scf.condition'}}
  // expected-note @below {{terminator here}}
  scf.while : () -> () { scf.yield } do { scf.yield }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.for' op different number of region iter_args and yielded values: 0 != 1}}
  scf.for %i = %n to %n step %n { scf.yield %x : f32 }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.for' op 0-th region iter_arg and 0-th yielded value have different type: 'f32' != 'index'}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 { scf.yield %i : index }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.for' op expected induction variable to be same type as bounds and step}}
  "scf.for"(%n, %n, %n) ({ ^bb0(%i: i32): scf.yield }) : (index, index, index) -> ()
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.for' op failed to verify that all of {lowerBound, upperBound, step} have same type}}
  "scf.for"(%n, %n, %c) ({ ^bb0(%i: index): scf.yield }) : (index, index, i1) -> ()
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.execute_region' op along control flow edge from Operation scf.yield to parent: region branch point has 1 operands, but region successor needs 0 inputs}}
  // expected-note @below {{region branch point}}
  scf.execute_region { scf.yield %x : f32 }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.execute_region' op region needs to have at least one block}}
  scf.execute_region { }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{expected 2 upper bound values, got 1}}
  scf.forall (%i, %j) in (%n) { }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.forall' op attribute 'mapping' failed to satisfy constraint: Device Mapping array attribute}}
  scf.forall (%i) in (%n) { } {mapping = [1]}
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.forall' op mapping attribute size must match op rank}}
  scf.forall (%i) in (%n) { } {mapping = [#gpu.block<x>, #gpu.block<y>]}
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.forall.in_parallel' op expected only ParallelCombiningOpInterface ops}}
  scf.forall (%i) in (%n) { scf.forall.in_parallel { %0 = arith.constant 1 : i32 } }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'tensor.parallel_insert_slice' op may only insert into an output block argument}}
  scf.forall (%i) in (%n) { scf.forall.in_parallel { tensor.parallel_insert_slice %t into %t[0] [4] [1] : tensor<4xf32> into tensor<4xf32> } }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.parallel' op expects number of results: 1 to be the same as number of reductions: 0}}
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 { }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.reduce.return' op must have type 'f32' (the type of the reduction inputs)}}
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 { scf.reduce(%x : f32) { ^bb0(%a: f32, %b: f32): scf.reduce.return %n : index } }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.index_switch' op has duplicate case value: 1}}
  scf.index_switch %n case 1 { scf.yield } case 1 { scf.yield } default { }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.index_switch' op expected result #0 of each region to be 'f32'}}
  // expected-note @below {{case region #0 returns 'index' here}}
  %0 = scf.index_switch %n -> f32 case 1 { scf.yield %n : index } default { scf.yield %x : f32 }
  return
}

// -----

func.func @bad(%n: index, %x: f32, %c: i1, %t: tensor<4xf32>) {
  // expected-error @below {{'scf.yield' op expects parent op to be one of 'scf.execute_region, scf.for, scf.if, scf.index_switch, scf.while'}}
  scf.yield
}

// -----

func.func @reduce_without_a_region(%n: index, %x: f32) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    // expected-error @below {{expects number of reduction regions: 0 to be the same}}
    "scf.reduce"(%x) : (f32) -> ()
  }
  return
}
