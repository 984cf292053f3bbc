// RUN: transformd opt -allow-unregistered-dialect
func.func @loops(%n: index, %w: i16, %x: f32, %go: i1) -> f32 {
  scf.for %i = %n to %n step %n {
    "test.use"(%i) : (index) -> ()
  } {note = "kept"}
  %sum:2 = scf.for unsigned %i = %w to %w step %w iter_args(%a = %x, %b = %w) -> (f32, i16) : i16 {
    scf.yield %a, %i : f32, i16
  }
  scf.for %i = %w to %w step %w : i16 {
  }
  %last = scf.while (%a = %x, %b = %go) : (f32, i1) -> f32 {
    scf.condition(%b) {taken} %a : f32
  } do {
  ^bb0(%a: f32):
    scf.yield %a, %go : f32, i1
  } attributes {note}
  scf.while : () -> () {
    scf.condition(%go)
  } do {
    scf.yield
  }
  return %last : f32
}

func.func @parallel(%n: index, %x: f32, %t: tensor<?xf32>, %tile: tensor<2xf32>) {
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
  } {note}
  %both:2 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x, %n) -> (f32, index) {
    scf.reduce(%x, %i : f32, index) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }, {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %b : index
    }
  }
  scf.forall (%i, %j) in (4, %n) {
  } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  %out = scf.forall (%i) = (%n) to (8) step (2) shared_outs(%o = %t) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %o[%i] [2] [1] : tensor<2xf32> into tensor<?xf32>
    }
  }
  return
}

func.func @branches(%n: index, %x: f32, %c: i1) {
  scf.if %c {
    "test.use"() : () -> ()
  }
  scf.if %c {
  } else {
  } {note}
  %picked = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %x : f32
  }
  %pair:2 = scf.index_switch %n {note} -> f32, i1
  case -3 {
    scf.yield %x, %c : f32, i1
  }
  default {
    scf.yield %x, %c : f32, i1
  }
  scf.index_switch %n
  case 0 {
    scf.yield
  }
  default {
  }
  %once = scf.execute_region -> f32 {
    cf.br ^next
  ^next:
    scf.yield %x : f32
  } {note}
  scf.execute_region no_inline {
    scf.yield
  }
  return
}
