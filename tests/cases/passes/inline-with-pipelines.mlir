// RUN: transformd opt --inline="op-pipelines=func.func(cse) inlining-threshold=30"

func.func private @magnitude(%x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %is_negative = arith.cmpi slt, %x, %c0 : i32
  cf.cond_br %is_negative, ^flip, ^keep
^flip:
  %y = arith.subi %c0, %x : i32
  return %y : i32
^keep:
  return %x : i32
}

func.func private @twice(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}

func.func private @kept(%x: i32) -> i32 attributes {no_inline} {
  return %x : i32
}

func.func private @unused() {
  return
}

func.func @caller(%x: i32, %c: i1) -> i32 {
  %a = call @magnitude(%x) : (i32) -> i32
  %b = call @twice(%a) : (i32) -> i32
  %r = scf.if %c -> i32 {
    %d = func.call @magnitude(%b) : (i32) -> i32
    %e = func.call @twice(%d) : (i32) -> i32
    scf.yield %e : i32
  } else {
    %k = func.call @kept(%b) : (i32) -> i32
    scf.yield %k : i32
  }
  return %r : i32
}
