// RUN: transformd opt -allow-unregistered-dialect -canonicalize -split-input-file
func.func @adjacent(%c: i1) -> f32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %r = scf.if %c -> f32 {
    %v = "test.first"(%c) : (i1) -> f32
    scf.yield %v : f32
  } else {
    %v = "test.second"(%c) : (i1) -> f32
    scf.yield %v : f32
  } {note}
  scf.if %not {
    "test.use"(%r) : (f32) -> ()
  }
  return %r : f32
}

// -----

func.func @negated(%c: i1) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %not {
    "test.first"() : () -> ()
  } else {
    "test.second"() : () -> ()
  } {note}
  "test.between"() : () -> ()
  scf.if %c {
    "test.third"() : () -> ()
  } else {
  } {note}
  return
}

// -----

func.func @nested(%c: i1, %d: i1, %x: f32, %y: f32) -> (f32, f32) {
  %r:2 = scf.if %c -> (f32, f32) {
    %inner = scf.if %d -> f32 {
      %v = "test.step"() : () -> f32
      scf.yield %v : f32
    } else {
      scf.yield %x : f32
    }
    scf.yield %inner, %x : f32, f32
  } else {
    scf.yield %x, %y : f32, f32
  }
  return %r#0, %r#1 : f32, f32
}

// -----

func.func @selects(%c: i1, %x: f32, %y: f32) -> (f32, f32, f32) {
  %r:4 = scf.if %c -> (f32, f32, f32, f32) {
    %v = "test.step"() : () -> f32
    scf.yield %x, %v, %y, %v : f32, f32, f32, f32
  } else {
    scf.yield %y, %x, %y, %y : f32, f32, f32, f32
  } {note}
  return %r#0, %r#1, %r#2 : f32, f32, f32
}

// -----

func.func @known(%n: index, %x: f32) -> (f32, f32) {
  %false = arith.constant false
  %c7 = arith.constant 7 : index
  scf.if %false {
    "test.never"() : () -> ()
  } else {
    "test.always"() : () -> ()
  }
  %r = scf.index_switch %c7 -> f32
  case 7 {
    %v = "test.seven"() : () -> f32
    scf.yield %v : f32
  }
  default {
    scf.yield %x : f32
  }
  %s:2 = scf.index_switch %n -> f32, f32
  case 0 {
    %v = "test.zero"() : () -> f32
    scf.yield %x, %v : f32, f32
  }
  default {
    scf.yield %x, %r : f32, f32
  }
  return %r, %s#0 : f32, f32
}

// -----

func.func @regions(%x: f32, %c: i1) -> (f32, f32, f32) {
  %inlined = scf.execute_region -> f32 {
    %v = "test.step"() : () -> f32
    scf.yield %v : f32
  }
  %fenced:2 = scf.execute_region -> (f32, f32) no_inline {
    %v = "test.step"() : () -> f32
    scf.yield %x, %v : f32, f32
  }
  return %inlined, %fenced#0, %fenced#1 : f32, f32, f32
}

// -----

func.func @blocks(%c: i1) -> f32 {
  %r = scf.execute_region -> f32 {
    cf.cond_br %c, ^left, ^right
  ^left:
    %v = "test.left"() : () -> f32
    scf.yield %v : f32
  ^right:
    %w = "test.right"() : () -> f32
    scf.yield %w : f32
  }
  "test.after"() : () -> ()
  return %r : f32
}
