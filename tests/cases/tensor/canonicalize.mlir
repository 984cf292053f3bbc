// RUN: transformd opt -canonicalize -split-input-file

func.func @casts(%t: tensor<3x?xf32>, %u: tensor<*xf32>, %n: index) -> (tensor<3x5xf32>, tensor<?x?xf32>, tensor<7xf32>, tensor<2xf32>, tensor<3x?xui32>) {
  %0 = tensor.cast %t : tensor<3x?xf32> to tensor<*xf32>
  %1 = tensor.cast %0 : tensor<*xf32> to tensor<3x5xf32>
  %checks = tensor.cast %u : tensor<*xf32> to tensor<4x?xf32>
  %2 = tensor.cast %checks : tensor<4x?xf32> to tensor<?x?xf32>
  %empty = tensor.empty(%n) : tensor<?xf32>
  %3 = tensor.cast %empty : tensor<?xf32> to tensor<7xf32>
  %row = tensor.extract_slice %t[1, 0] [1, %n] [1, 1] : tensor<3x?xf32> to tensor<?xf32>
  %4 = tensor.cast %row : tensor<?xf32> to tensor<2xf32>
  %bits = tensor.bitcast %t : tensor<3x?xf32> to tensor<3x?xi32>
  %5 = tensor.bitcast %bits : tensor<3x?xi32> to tensor<3x?xui32>
  return %1, %2, %3, %4, %5 : tensor<3x5xf32>, tensor<?x?xf32>, tensor<7xf32>, tensor<2xf32>, tensor<3x?xui32>
}

// -----

func.func @dims(%t: tensor<?x?xf32>, %s: tensor<1xi32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %box = tensor.extract_slice %t[0, 0] [%n, 2] [1, 1] : tensor<?x?xf32> to tensor<?x2xf32>
  %0 = tensor.dim %box, %c0 : tensor<?x2xf32>
  %row = tensor.extract_slice %t[0, 0] [1, %n] [1, 1] : tensor<?x?xf32> to tensor<?xf32>
  %1 = tensor.dim %row, %c0 : tensor<?xf32>
  %set = tensor.insert %x into %t[%n, %n] : tensor<?x?xf32>
  %2 = tensor.dim %set, %n : tensor<?x?xf32>
  %flat = tensor.reshape %t(%s) : (tensor<?x?xf32>, tensor<1xi32>) -> tensor<?xf32>
  %3 = tensor.dim %flat, %c0 : tensor<?xf32>
  %empty = tensor.empty(%n) : tensor<?xf32>
  %4 = tensor.dim %empty, %c0 : tensor<?xf32>
  %5 = tensor.dim %empty, %c9 : tensor<?xf32>
  %splat = tensor.splat %x[%n] : tensor<?xf32>
  %6 = tensor.dim %splat, %c0 : tensor<?xf32>
  %7 = tensor.rank %t : tensor<?x?xf32>
  "keep"(%0, %1, %2, %3, %4, %5, %6, %7) : (index, index, index, index, index, index, index, index) -> ()
  return
}

// -----

func.func @elements(%t: tensor<5xi32>, %x: i32, %n: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  %table = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %0 = tensor.extract %table[%c1, %c2] : tensor<2x3xi32>
  %pair = tensor.from_elements %seven, %x : tensor<2xi32>
  %1 = tensor.extract %pair[%c1] : tensor<2xi32>
  %2 = tensor.extract %pair[%c2] : tensor<2xi32>
  %set = tensor.insert %x into %t[%c2] : tensor<5xi32>
  %3 = tensor.extract %set[%c2] : tensor<5xi32>
  %made = tensor.generate %c2 {
  ^bb0(%i: index):
    %v = arith.index_cast %i : index to i32
    tensor.yield %v : i32
  } : tensor<?xi32>
  %4 = tensor.extract %made[%n] : tensor<?xi32>
  %wide = arith.index_cast %t : tensor<5xi32> to tensor<5xindex>
  %5 = tensor.extract %wide[%n] : tensor<5xindex>
  "keep"(%0, %1, %2, %3, %4, %5, %made) : (i32, i32, i32, i32, i32, index, tensor<?xi32>) -> ()
  %sevens = tensor.splat %seven : tensor<5xi32>
  %6 = tensor.insert %seven into %sevens[%n] : tensor<5xi32>
  %7 = tensor.extract_slice %sevens[%n] [2] [1] : tensor<5xi32> to tensor<2xi32>
  %8 = tensor.from_elements %seven, %0 : tensor<2xi32>
  %vague = tensor.cast %t : tensor<5xi32> to tensor<?xi32>
  %9 = tensor.insert %x into %vague[%n] : tensor<?xi32>
  %10 = tensor.splat %x[%c2] : tensor<?xi32>
  %xs = tensor.splat %x : tensor<5xi32>
  %11 = tensor.extract %xs[%n] : tensor<5xi32>
  "keep"(%6, %7, %8, %9, %10, %11) : (tensor<5xi32>, tensor<2xi32>, tensor<2xi32>, tensor<?xi32>, tensor<?xi32>, i32) -> ()
  return
}

// -----

func.func @slices(%t: tensor<6x9xf32>, %p: tensor<2x3xf32>, %q: tensor<2x3xf32>, %none: tensor<0xf32>, %n: index) {
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %0 = tensor.extract_slice %t[0, 0] [6, 9] [1, 1] : tensor<6x9xf32> to tensor<6x9xf32>
  %first = tensor.insert_slice %p into %t[%n, 1] [2, 3] [1, 1] : tensor<2x3xf32> into tensor<6x9xf32>
  %1 = tensor.insert_slice %q into %first[%n, 1] [2, 3] [1, 1] : tensor<2x3xf32> into tensor<6x9xf32>
  %2 = tensor.extract_slice %1[%n, 1] [2, 3] [1, 1] : tensor<6x9xf32> to tensor<2x3xf32>
  %3 = tensor.extract_slice %t[%c2, %n] [1, %c2] [1, %c2] : tensor<6x9xf32> to tensor<?xf32>
  %outside = tensor.extract_slice %t[%c7, 0] [1, %n] [1, 1] : tensor<6x9xf32> to tensor<?xf32>
  %4 = tensor.insert_slice %outside into %t[%c7, 0] [1, %n] [1, 1] : tensor<?xf32> into tensor<6x9xf32>
  %5 = tensor.insert_slice %none into %t[0, 0] [1, 0] [1, 1] : tensor<0xf32> into tensor<6x9xf32>
  %vague = tensor.cast %p : tensor<2x3xf32> to tensor<?x3xf32>
  %6 = scf.forall (%i) in (3) shared_outs(%o = %t) -> tensor<6x9xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %vague into %o[%i, %c2] [%c2, 3] [1, 1] : tensor<?x3xf32> into tensor<6x9xf32>
    }
  }
  "keep"(%0, %1, %2, %3) : (tensor<6x9xf32>, tensor<6x9xf32>, tensor<2x3xf32>, tensor<?xf32>) -> ()
  "keep"(%outside, %4, %5, %6) : (tensor<?xf32>, tensor<6x9xf32>, tensor<6x9xf32>, tensor<6x9xf32>) -> ()
  return
}

// -----

func.func @pads(%t: tensor<5xf32>, %x: f32, %n: index) -> (tensor<?xf32>, tensor<?xf32>, tensor<5xf32>, tensor<11xf32>) {
  %c2 = arith.constant 2 : index
  %vague = tensor.cast %t : tensor<5xf32> to tensor<?xf32>
  %0 = tensor.pad %vague low[%c2] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } {tag} : tensor<?xf32> to tensor<?xf32>
  %inner = tensor.pad %t low[%n] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<5xf32> to tensor<?xf32>
  %1 = tensor.pad %inner low[3] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  %2 = tensor.pad %t nofold low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<5xf32> to tensor<5xf32>
  %open = tensor.pad %t low[0] high[%n] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<5xf32> to tensor<?xf32>
  %3 = tensor.cast %open : tensor<?xf32> to tensor<11xf32>
  return %0, %1, %2, %3 : tensor<?xf32>, tensor<?xf32>, tensor<5xf32>, tensor<11xf32>
}

// -----

func.func @pads_of_rows_then_columns(%t: tensor<30x50xf32>, %rows: index, %columns: index, %below: index, %beside: index) -> tensor<6x7xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.extract_slice %t[3, 0] [%rows, 50] [1, 1] : tensor<30x50xf32> to tensor<?x50xf32>
  %1 = tensor.pad %0 low[0, 0] high[%below, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<?x50xf32> to tensor<6x50xf32>
  %2 = tensor.extract_slice %1[0, 9] [6, %columns] [1, 1] : tensor<6x50xf32> to tensor<6x?xf32>
  %3 = tensor.pad %2 low[0, 0] high[0, %beside] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<6x?xf32> to tensor<6x7xf32>
  return %3 : tensor<6x7xf32>
}

// -----

func.func @reshapes(%t: tensor<2x3x?xf32>, %u: tensor<6x1x5xf32>, %v: tensor<?xf32>, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %flat = tensor.collapse_shape %t [[0, 1, 2]] : tensor<2x3x?xf32> into tensor<?xf32>
  %0 = tensor.expand_shape %flat [[0, 1]] output_shape [6, %n] : tensor<?xf32> into tensor<6x?xf32>
  %1 = tensor.expand_shape %flat [[0, 1]] output_shape [%n, 6] : tensor<?xf32> into tensor<?x6xf32>
  %line = tensor.collapse_shape %u [[0, 1, 2]] : tensor<6x1x5xf32> into tensor<30xf32>
  %2 = tensor.expand_shape %line [[0, 1, 2, 3]] output_shape [2, 3, 1, 5] : tensor<30xf32> into tensor<2x3x1x5xf32>
  %fine = tensor.expand_shape %v [[0, 1, 2, 3]] output_shape [%n, 3, %m, 5] : tensor<?xf32> into tensor<?x3x?x5xf32>
  %3 = tensor.collapse_shape %fine [[0, 1, 2], [3]] : tensor<?x3x?x5xf32> into tensor<?x5xf32>
  %size = tensor.dim %3, %c0 : tensor<?x5xf32>
  %c5 = arith.constant 5 : index
  %shape = tensor.from_elements %size, %c5 : tensor<2xindex>
  %4 = tensor.reshape %3(%shape) : (tensor<?x5xf32>, tensor<2xindex>) -> tensor<?x5xf32>
  %table = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %5 = tensor.expand_shape %table [[0, 1]] output_shape [1, 2] : tensor<2xf32> into tensor<1x2xf32>
  %6 = tensor.concat dim(0) %1, %0 : (tensor<?x6xf32>, tensor<6x?xf32>) -> tensor<?x?xf32>
  "keep"(%0, %1, %2) : (tensor<6x?xf32>, tensor<?x6xf32>, tensor<2x3x1x5xf32>) -> ()
  "keep"(%4, %5, %6) : (tensor<?x5xf32>, tensor<1x2xf32>, tensor<?x?xf32>) -> ()
  return
}

// -----

func.func @sizes_of_one(%t: tensor<3x?xf32>, %one: tensor<1xf32>, %n: index) -> (tensor<3x1x?xf32>, tensor<3x?xf32>) {
  %c7 = arith.constant 7 : index
  %fine = tensor.expand_shape %t [[0, 1], [2, 3]] output_shape [3, 1, 1, %c7] : tensor<3x?xf32> into tensor<3x1x1x?xf32>
  %0 = tensor.collapse_shape %fine [[0], [1], [2, 3]] : tensor<3x1x1x?xf32> into tensor<3x1x?xf32>
  %vague = tensor.cast %one : tensor<1xf32> to tensor<?xf32>
  %1 = tensor.insert_slice %vague into %t[0, 0] [1, %n] [1, 1] : tensor<?xf32> into tensor<3x?xf32>
  return %0, %1 : tensor<3x1x?xf32>, tensor<3x?xf32>
}

// -----

func.func @hidden_sizes(%rows: tensor<3x?xf32>, %columns: tensor<?x5xf32>, %t: tensor<9x9xf32>, %n: index) -> (tensor<9x9xf32>, tensor<9x9xf32>) {
  %a = tensor.cast %rows : tensor<3x?xf32> to tensor<?x?xf32>
  %0 = tensor.insert_slice %a into %t[0, 0] [%n, %n] [1, 1] : tensor<?x?xf32> into tensor<9x9xf32>
  %b = tensor.cast %columns : tensor<?x5xf32> to tensor<?x?xf32>
  %1 = tensor.insert_slice %b into %t[0, 0] [%n, %n] [1, 1] : tensor<?x?xf32> into tensor<9x9xf32>
  return %0, %1 : tensor<9x9xf32>, tensor<9x9xf32>
}
