// RUN: transformd opt -canonicalize

func.func private @effect(i32)

func.func @unreachable(%c: i1, %n: i32) -> i32 {
  cf.cond_br %c, ^never, ^end
^never:
  ub.unreachable
^end:
  return %n : i32
}

func.func @forwarder(%c: i1, %n: i32, %m: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  call @effect(%n) : (i32) -> ()
  cf.br ^on(%n : i32)
^right:
  call @effect(%m) : (i32) -> ()
  cf.br ^on(%m : i32)
^on(%x: i32):
  cf.br ^end(%x : i32)
^end(%y: i32):
  return %y : i32
}

func.func @constant_flag(%n: i32, %m: i32) -> i32 {
  %two = arith.constant 2 : i32
  cf.switch %two : i32, [default: ^other, 2: ^two]
^two:
  return %n : i32
^other:
  return %m : i32
}

func.func @repeated_condition(%c: i1, %d: i1, %n: i32, %m: i32) -> i32 {
  cf.cond_br %d, ^first, ^no
^again:
  call @effect(%n) : (i32) -> ()
  cf.cond_br %c, ^yes, ^no
^first:
  call @effect(%m) : (i32) -> ()
  cf.cond_br %c, ^again, ^no
^yes:
  return %n : i32
^no:
  return %m : i32
}

func.func @switch_past_forwarder(%flag: i32, %n: i32, %m: i32) -> i32 {
  cf.switch %flag : i32, [default: ^other, 1: ^on, 2: ^end(%m : i32)]
^on:
  cf.br ^end(%n : i32)
^end(%x: i32):
  return %x : i32
^other:
  return %flag : i32
}

func.func @result_is_condition(%c: i1, %n: i32) -> i1 {
  %0 = scf.if %c -> i1 {
    func.call @effect(%n) : (i32) -> ()
    %false = arith.cmpi ne, %n, %n : i32
    scf.yield %false : i1
  } else {
    %true = arith.cmpi eq, %n, %n : i32
    scf.yield %true : i1
  }
  return %0 : i1
}
