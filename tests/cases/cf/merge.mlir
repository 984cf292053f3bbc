// RUN: transformd opt --canonicalize=region-simplify=aggressive

func.func @identical(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^a, ^b
^a:
  "my.effect"(%x) : (i32) -> ()
  return %x : i32
^b:
  "my.effect"(%x) : (i32) -> ()
  return %x : i32
}

func.func @other_operands(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^a, ^b
^a:
  %0 = "my.effect"(%x, %x, %y) : (i32, i32, i32) -> i32
  return %0 : i32
^b:
  %1 = "my.effect"(%y, %y, %x) : (i32, i32, i32) -> i32
  return %1 : i32
}

func.func @cases(%n: i32, %x: f32, %y: f32, %z: f32) -> f32 {
  cf.switch %n : i32, [default: ^a, 1: ^b, 2: ^other, 3: ^c]
^a:
  return %x : f32
^b:
  return %y : f32
^other:
  "my.effect"() : () -> ()
  return %y : f32
^c:
  return %z : f32
}

func.func @unknown_jump(%x: f32, %y: f32) -> f32 {
  "my.jump"()[^a, ^b] : () -> ()
^a:
  return %x : f32
^b:
  return %y : f32
}

func.func @one_value_on_every_edge(%c: i1, %x: f32) -> f32 {
  cf.cond_br %c, ^a, ^b
^a:
  "my.first"() : () -> ()
  cf.br ^end(%x : f32)
^b:
  "my.second"() : () -> ()
  cf.br ^end(%x : f32)
^end(%r: f32):
  return %r : f32
}

func.func @chains(%c: i1, %x: f32, %y: f32) -> f32 {
  "my.jump"()[^start, ^b2, ^a2] : () -> ()
^start:
  cf.cond_br %c, ^a, ^b
^a:
  "my.effect"(%x) : (f32) -> ()
  cf.br ^a2
^b:
  "my.effect"(%y) : (f32) -> ()
  cf.br ^b2
^a2:
  return %x : f32
^b2:
  return %x : f32
}
