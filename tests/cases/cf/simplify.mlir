// RUN: transformd opt -canonicalize

func.func private @use(i32, i1)

func.func @diamond_becomes_select(%c: i1, %x: i32, %y: i32) -> i32 {
  %true = arith.constant true
  cf.assert %true, "holds"
  cf.cond_br %c, ^left, ^right
^left:
  cf.br ^join(%x : i32)
^right:
  cf.br ^join(%y : i32)
^join(%r: i32):
  return %r : i32
}

func.func @condition_is_known_behind_its_edge(%c: i1, %x: i32) {
  cf.cond_br %c weights([9, 1]), ^taken, ^end
^taken:
  call @use(%x, %c) : (i32, i1) -> ()
  cf.cond_br %c, ^end, ^never
^never:
  ub.unreachable
^end:
  return
}

func.func @sum_that_only_feeds_itself(%c: i1, %x: i32) {
  cf.br ^loop(%x, %x : i32, i32)
^loop(%dead: i32, %live: i32):
  %next = arith.addi %dead, %live : i32
  call @use(%live, %c) : (i32, i1) -> ()
  cf.switch %live : i32, [
    default: ^end,
    -1: ^loop(%next, %x : i32, i32),
    2: ^end,
    3: ^loop(%dead, %live : i32, i32)
  ]
^end:
  return
}

func.func @second_switch_is_settled(%c: i1, %x: i32) {
  cf.switch %x : i32, [default: ^other, 1: ^one]
^one:
  call @use(%x, %c) : (i32, i1) -> ()
  cf.switch %x : i32, [default: ^end, 1: ^work]
^other:
  cf.switch %x : i32, [default: ^end, 1: ^work, 2: ^work]
^work:
  call @use(%x, %c) : (i32, i1) -> ()
  cf.br ^end
^end:
  return
}

func.func @empty_loop_stays(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  cf.br ^b
^b:
  cf.br ^a
}

func.func @unreachable_op_uses_itself(%x: i32) -> i32 {
  return %x : i32
^never:
  %one = arith.constant 1 : i32
  %0 = arith.addi %0, %one : i32
  return %0 : i32
}
