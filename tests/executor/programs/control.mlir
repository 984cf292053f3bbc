// Each iteration must see the tensor as it was before the loop, and as the last one left it.
func.func @loop_keeps_its_init(%x: tensor<5xf32>) -> (tensor<5xf32>, tensor<5xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %first = tensor.extract %x[%c1] : tensor<5xf32>
  %y = tensor.insert %first into %x[%c0] : tensor<5xf32>
  %r:2 = scf.for %i = %c1 to %c5 step %c1 iter_args(%now = %y, %then = %y) -> (tensor<5xf32>, tensor<5xf32>) {
    %j = arith.subi %i, %c1 : index
    %old = tensor.extract %y[%j] : tensor<5xf32>
    %new = tensor.extract %now[%j] : tensor<5xf32>
    %s = arith.addf %old, %new : f32
    %next = tensor.insert %s into %now[%i] : tensor<5xf32>
    scf.yield %next, %now : tensor<5xf32>, tensor<5xf32>
  }
  return %r#0, %r#1 : tensor<5xf32>, tensor<5xf32>
}

func.func @forall(%x: tensor<4x6xf32>, %o: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %r = scf.forall (%i, %j) = (1, 0) to (4, 6) step (2, 3) shared_outs(%s = %o) -> tensor<4x6xf32> {
    %row = tensor.extract_slice %x[%i, %j] [1, 2] [1, 1] : tensor<4x6xf32> to tensor<2xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %s[%i, %j] [1, 2] [1, 2] : tensor<2xf32> into tensor<4x6xf32>
    }
  }
  return %r : tensor<4x6xf32>
}

func.func @while_and_switch(%n: i32, %i: index) -> (i32, i32) {
  %c3 = arith.constant 3 : i32
  %limit = arith.constant 1000 : i32
  %size = math.absi %n : i32
  %w = scf.while (%v = %size) : (i32) -> i32 {
    %more = arith.cmpi slt, %v, %limit : i32
    scf.condition(%more) %v : i32
  } do {
  ^bb0(%v: i32):
    %next = arith.muli %v, %c3 : i32
    scf.yield %next : i32
  }
  %s = scf.index_switch %i -> i32
  case 1 { scf.yield %w : i32 }
  case 2 { scf.yield %c3 : i32 }
  default { scf.yield %n : i32 }
  return %w, %s : i32, i32
}

func.func @parallel_sums(%n: index) -> (index, f32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %sum = scf.parallel (%i, %j) = (%c0, %n) to (%c7, %c7) step (%c2, %n) init (%c7) -> index {
    %p = arith.muli %i, %j : index
    scf.reduce(%p : index) {
    ^bb0(%a: index, %b: index):
      %s = arith.addi %a, %b : index
      scf.reduce.return %s : index
    }
  }
  %product = affine.parallel (%i) = (1) to (6) step (2) reduce ("mulf") -> f32 {
    %k = arith.index_cast %i : index to i32
    %f = arith.sitofp %k : i32 to f32
    affine.yield %f : f32
  }
  return %sum, %product : index, f32
}

func.func private @factorial(%n: i64) -> i64 {
  %c1 = arith.constant 1 : i64
  cf.switch %n : i64, [default: ^more, 0: ^done(%c1 : i64)]
^more:
  %less = arith.subi %n, %c1 : i64
  %rest = func.call @factorial(%less) : (i64) -> i64
  %p = arith.muli %n, %rest : i64
  %is_even = arith.trunci %less : i64 to i1
  cf.cond_br %is_even, ^done(%p : i64), ^odd
^odd:
  %negated = arith.subi %c1, %p : i64
  cf.br ^done(%negated : i64)
^done(%r: i64):
  return %r : i64
}

func.func @recursion() -> i64 {
  %n = arith.constant 25 : i64
  %r = func.call @factorial(%n) : (i64) -> i64
  return %r : i64
}

func.func @affine(%n: index) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = max affine_map<()[s] -> (-9, s - 20)>()[%n] to 9 step 2 iter_args(%sum = %c0) -> index {
    %v = affine.apply affine_map<(i) -> (i floordiv 4 + (i ceildiv 3) * 10 + (i mod 5) * 100)>(%i)
    %w = affine.if affine_set<(i) : (i + 3 >= 0, (i + 1) mod 4 == 0)>(%i) -> index {
      affine.yield %v : index
    } else {
      %least = affine.min affine_map<(i)[s] -> (i, s)>(%v)[%n]
      affine.yield %least : index
    }
    %next = arith.addi %sum, %w : index
    affine.yield %next : index
  }
  %linear = affine.linearize_index [%n, %n, %n] by (5, 7) : index
  %digits:2 = affine.delinearize_index %linear into (30, 6) : index, index
  return %r, %linear, %digits#0, %digits#1 : index, index, index, index
}
