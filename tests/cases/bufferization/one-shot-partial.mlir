// RUN: transformd opt "-one-shot-bufferize=dialect-filter=tensor,bufferization copy-before-write unknown-type-conversion=identity-layout-map" -split-input-file

func.func @makers(%x: f32, %n: index, %d: tensor<?xf32>, %s: tensor<4xf32>) -> (tensor<8xf32>, tensor<?xf32>, tensor<?xf32>, tensor<4xf32>, tensor<?xf32>, tensor<8xf32>) {
  %0 = arith.constant dense<1.0> : tensor<8xf32>
  %1 = tensor.splat %x[%n] : tensor<?xf32>
  %2 = tensor.generate %n {
  ^bb0(%i: index):
    %y = tensor.extract %d[%i] : tensor<?xf32>
    tensor.yield %y : f32
  } : tensor<?xf32>
  %3 = tensor.from_elements %x, %x, %x, %x : tensor<4xf32>
  %4 = tensor.pad %d low[1] high[%n] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  %5 = tensor.concat dim(0) %s, %3 : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  return %0, %1, %2, %3, %4, %5 : tensor<8xf32>, tensor<?xf32>, tensor<?xf32>, tensor<4xf32>, tensor<?xf32>, tensor<8xf32>
}

// -----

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
