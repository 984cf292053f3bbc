// RUN: transformd opt "-one-shot-bufferize=bufferize-function-boundaries test-analysis-only dump-alias-sets" -split-input-file

func.func @tiles(%t: tensor<8xf32>, %u: tensor<8xf32>, %x: f32, %n: index) -> (tensor<8xf32>, tensor<8xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %0 = scf.for %i = %c0 to %n step %c4 iter_args(%a = %t) -> tensor<8xf32> {
    %part = tensor.extract_slice %a[%i] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %filled = linalg.fill ins(%x : f32) outs(%part : tensor<4xf32>) -> tensor<4xf32>
    %v = vector.transfer_read %filled[%c0], %x : tensor<4xf32>, vector<4xf32>
    %b = vector.transfer_write %v, %a[%i] : vector<4xf32>, tensor<8xf32>
    scf.yield %b : tensor<8xf32>
  }
  %1 = scf.forall (%i) = (0) to (8) step (4) shared_outs(%a = %u) -> tensor<8xf32> {
    %part = tensor.extract_slice %a[%i] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %e = linalg.exp ins(%part : tensor<4xf32>) outs(%part : tensor<4xf32>) -> tensor<4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %e into %a[%i] [4] [1] : tensor<4xf32> into tensor<8xf32>
    }
  }
  return %0, %1 : tensor<8xf32>, tensor<8xf32>
}

// -----

func.func @flow(%t: tensor<8xf32>, %x: f32, %i: index, %p: i1) -> (tensor<8xf32>, f32) {
  %0 = scf.if %p -> tensor<8xf32> {
    %a = tensor.insert %x into %t[%i] : tensor<8xf32>
    scf.yield %a : tensor<8xf32>
  } else {
    scf.yield %t : tensor<8xf32>
  }
  %old = tensor.extract %t[%i] : tensor<8xf32>
  %1 = scf.while (%a = %0) : (tensor<8xf32>) -> tensor<8xf32> {
    scf.condition(%p) %a : tensor<8xf32>
  } do {
  ^bb0(%a: tensor<8xf32>):
    %b = tensor.insert %old into %a[%i] : tensor<8xf32>
    scf.yield %b : tensor<8xf32>
  }
  cf.cond_br %p, ^done(%1 : tensor<8xf32>), ^fresh
^fresh:
  %e = bufferization.alloc_tensor() : tensor<8xf32>
  cf.br ^done(%e : tensor<8xf32>)
^done(%r: tensor<8xf32>):
  return %r, %old : tensor<8xf32>, f32
}

// -----

func.func private @update(%t: tensor<8xf32>, %x: f32, %i: index) -> tensor<8xf32> {
  %0 = tensor.insert %x into %t[%i] : tensor<8xf32>
  return %0 : tensor<8xf32>
}

func.func @calls(%t: tensor<8xf32>, %u: tensor<8xf32> {bufferization.writable = false}, %x: f32, %i: index) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %0 = call @update(%t, %x, %i) : (tensor<8xf32>, f32, index) -> tensor<8xf32>
  %1 = call @update(%t, %x, %i) : (tensor<8xf32>, f32, index) -> tensor<8xf32>
  %2 = call @update(%u, %x, %i) : (tensor<8xf32>, f32, index) -> tensor<8xf32>
  return %0, %1, %2 : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}
