// RUN: transformd opt -allow-unregistered-dialect -canonicalize -split-input-file
func.func @trips(%n: index, %x: f32, %y: f32) -> (f32, f32, f32, f32, f32) {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %none = scf.for %i = %c5 to %c2 step %n iter_args(%a = %x) -> f32 {
    %v = "test.step"(%i, %a) : (index, f32) -> f32
    scf.yield %v : f32
  }
  %once = scf.for %i = %c2 to %c5 step %c5 iter_args(%a = %x) -> f32 {
    %v = "test.step"(%i, %a) : (index, f32) -> f32
    scf.yield %v : f32
  }
  %end = arith.addi %n, %c2 overflow<nsw> : index
  %offset = scf.for %i = %n to %end step %c2 iter_args(%a = %x) -> f32 {
    %v = "test.step"(%i, %a) : (index, f32) -> f32
    scf.yield %v : f32
  }
  %empty = scf.for %i = %c2 to %c5 step %c2 iter_args(%a = %x) -> f32 {
    scf.yield %y : f32
  }
  %maybe = scf.for %i = %c2 to %n step %c2 iter_args(%a = %x) -> f32 {
    scf.yield %y : f32
  }
  return %none, %once, %offset, %empty, %maybe : f32, f32, f32, f32, f32
}

// -----

func.func @lanes(%m: index, %n: index, %x: f32, %y: f32) -> (f32, f32, f32, f32) {
  %r:6 = scf.for %i = %m to %n step %m
      iter_args(%kept = %x, %p = %y, %q = %y, %twin = %x, %other = %x, %dead = %y)
      -> (f32, f32, f32, f32, f32, f32) {
    %v = "test.step"(%kept, %p, %twin, %other) : (f32, f32, f32, f32) -> f32
    scf.yield %kept, %q, %p, %v, %v, %v : f32, f32, f32, f32, f32, f32
  } {note}
  return %r#0, %r#2, %r#3, %r#4 : f32, f32, f32, f32
}

// -----

func.func @carried_cast(%m: index, %n: index, %t: tensor<4xf32>) -> tensor<?xf32> {
  %loose = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %r = scf.for %i = %m to %n step %m iter_args(%a = %loose) -> tensor<?xf32> {
    %v = "test.step"(%a) : (tensor<?xf32>) -> tensor<?xf32>
    scf.yield %v : tensor<?xf32>
  } {note}
  return %r : tensor<?xf32>
}

// -----

func.func @while_knows_its_test(%start: i32, %limit: i32) -> i32 {
  %r:2 = scf.while (%a = %start) : (i32) -> (i32, i1) {
    %go = arith.cmpi ult, %a, %limit : i32
    scf.condition(%go) %a, %go : i32, i1
  } do {
  ^bb0(%a: i32, %went: i1):
    %same = arith.cmpi ult, %a, %limit : i32
    %opposite = arith.cmpi uge, %a, %limit : i32
    %unrelated = arith.cmpi slt, %a, %limit : i32
    %next = "test.step"(%went, %same, %opposite, %unrelated) : (i1, i1, i1, i1) -> i32
    scf.yield %next : i32
  }
  return %r#0 : i32
}

// -----

func.func @while_permutes(%x: f32, %k: i32, %n: index) -> (i32, index, f32) {
  %r:3 = scf.while (%a = %x, %b = %k, %c = %n) : (f32, i32, index) -> (i32, index, f32) {
    %go = "test.check"() : () -> i1
    scf.condition(%go) %b, %c, %a : i32, index, f32
  } do {
  ^bb0(%b: i32, %c: index, %a: f32):
    %v:3 = "test.step"(%a, %b, %c) : (f32, i32, index) -> (f32, i32, index)
    scf.yield %v#0, %v#1, %v#2 : f32, i32, index
  } attributes {note}
  return %r#0, %r#1, %r#2 : i32, index, f32
}

// -----

func.func @while_with_guard(%x: f32) -> f32 {
  %r = scf.while (%a = %x) : (f32) -> f32 {
    %go, %k, %j = "test.check"(%a) : (f32) -> (i1, i32, i64)
    %v = scf.if %go -> f32 {
      "test.around"(%k) ({
        "test.use"(%j) : (i64) -> ()
      }) : (i32) -> ()
      %w = "test.step"(%a, %k) : (f32, i32) -> f32
      scf.yield %w : f32
    } else {
      scf.yield %a : f32
    }
    scf.condition(%go) %v : f32
  } do {
  ^bb0(%a: f32):
    %next = "test.step"(%a) : (f32) -> f32
    scf.yield %next : f32
  } attributes {note}
  return %r : f32
}
