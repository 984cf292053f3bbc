// RUN: transformd opt -allow-unregistered-dialect -canonicalize -split-input-file
func.func @dimensions(%n: index) {
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  scf.forall (%i, %j, %k) = (%c3, 0, 7) to (%c4, %n, 9) step (1, %c4, 2) {
    "test.use"(%i, %j, %k) : (index, index, index) -> ()
  } {note}
  scf.forall (%i, %j) in (1, %n) {
    "test.use"(%i, %j) : (index, index) -> ()
  } {mapping = [#gpu.block<y>, #gpu.block<x>]}
  scf.forall (%i, %j) in (%n, 0) {
    "test.use"(%i) : (index) -> ()
  }
  scf.parallel (%i, %j) = (%c3, %c3) to (%c4, %n) step (%c3, %c3) {
    "test.use"(%i, %j) : (index, index) -> ()
  } {note}
  return
}

// -----

func.func @only_iteration(%t: tensor<8xf32>, %x: f32, %n: index) -> (tensor<8xf32>, f32) {
  %r = scf.forall (%i) = (2) to (4) step (2) shared_outs(%o = %t) -> tensor<8xf32> {
    %tile = "test.tile"(%i, %o) : (index, tensor<8xf32>) -> tensor<2xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %o[%n] [2] [1] : tensor<2xf32> into tensor<8xf32>
    }
  }
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %s = scf.parallel (%i) = (%c1) to (%c2) step (%c1) init (%x) -> f32 {
    %v = "test.step"(%i) : (index) -> f32
    scf.reduce(%v : f32) {
    ^bb0(%a: f32, %b: f32):
      %d = arith.subf %a, %b : f32
      scf.reduce.return %d : f32
    }
  }
  return %r, %s : tensor<8xf32>, f32
}

// -----

func.func @outputs(%t: tensor<8xf32>, %u: tensor<?xf32>, %n: index) -> (tensor<?xf32>, tensor<?xf32>) {
  %loose = tensor.cast %t : tensor<8xf32> to tensor<?xf32>
  %r:3 = scf.forall (%i) in (%n) shared_outs(%a = %loose, %unused = %u, %unwritten = %u)
      -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) {
    %tile = "test.tile"(%a, %unused, %unwritten) : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %a[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
      tensor.parallel_insert_slice %tile into %unused[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  return %r#0, %r#2 : tensor<?xf32>, tensor<?xf32>
}

// -----

func.func @size_of_result(%t: tensor<?xf32>, %tile: tensor<1xf32>, %n: index) -> index {
  %r = scf.forall (%i) in (%n) shared_outs(%o = %t) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %o[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  %c0 = arith.constant 0 : index
  %size = tensor.dim %r, %c0 : tensor<?xf32>
  return %size : index
}

// -----

func.func @nests(%m: index, %n: index) {
  scf.parallel (%i) = (%m) to (%n) step (%m) {
    scf.parallel (%j, %k) = (%m, %n) to (%n, %m) step (%n, %n) {
      "test.box"(%i, %j, %k) : (index, index, index) -> ()
    }
  }
  scf.parallel (%i) = (%m) to (%n) step (%m) {
    scf.parallel (%j) = (%m) to (%i) step (%m) {
      "test.triangle"(%i, %j) : (index, index) -> ()
    }
  }
  return
}
