// RUN: transformd opt --inline=default-pipeline=

func.func @a(%x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %is_done = arith.cmpi eq, %x, %c0 : i32
  %r = scf.if %is_done -> i32 {
    scf.yield %x : i32
  } else {
    %c8 = arith.constant 8 : i32
    %less = arith.shrui %x, %c8 : i32
    %y = func.call @b(%less) : (i32) -> i32
    %z = arith.addi %y, %x : i32
    scf.yield %z : i32
  }
  return %r : i32
}

func.func private @b(%x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %is_done = arith.cmpi eq, %x, %c0 : i32
  %r = scf.if %is_done -> i32 {
    scf.yield %x : i32
  } else {
    %c8 = arith.constant 8 : i32
    %less = arith.shrui %x, %c8 : i32
    %y = func.call @c(%less) : (i32) -> i32
    %z = arith.subi %y, %x : i32
    scf.yield %z : i32
  }
  return %r : i32
}

func.func nested @c(%x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %is_done = arith.cmpi eq, %x, %c0 : i32
  %r = scf.if %is_done -> i32 {
    scf.yield %x : i32
  } else {
    %c8 = arith.constant 8 : i32
    %less = arith.shrui %x, %c8 : i32
    %y = func.call @a(%less) : (i32) -> i32
    %z = arith.xori %y, %x : i32
    scf.yield %z : i32
  }
  return %r : i32
}
