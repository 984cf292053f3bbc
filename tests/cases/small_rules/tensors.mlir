// RUN: transformd opt -canonicalize

func.func @transposes(%x: tensor<2x3x4xf32>, %a: tensor<3x4x2xf32>, %b: tensor<4x3x2xf32>) -> tensor<4x3x2xf32> {
  %0 = linalg.transpose ins(%x : tensor<2x3x4xf32>) outs(%a : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  %1 = linalg.transpose ins(%0 : tensor<3x4x2xf32>) outs(%b : tensor<4x3x2xf32>) permutation = [1, 0, 2]
  return %1 : tensor<4x3x2xf32>
}

func.func @reshapes(%x: tensor<2x3x4xf32>) -> (tensor<24xf32>, tensor<2x3x4xf32>, tensor<?xf32>) {
  %rows = tensor.collapse_shape %x [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
  %0 = tensor.collapse_shape %rows [[0, 1]] : tensor<6x4xf32> into tensor<24xf32>
  %1 = tensor.expand_shape %rows [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
  %cast = tensor.cast %x : tensor<2x3x4xf32> to tensor<?x3x4xf32>
  %2 = tensor.collapse_shape %cast [[0, 1, 2]] : tensor<?x3x4xf32> into tensor<?xf32>
  return %0, %1, %2 : tensor<24xf32>, tensor<2x3x4xf32>, tensor<?xf32>
}

func.func @expansions(%x: tensor<8xf32>, %s: f32) -> (tensor<?x4xf32>, tensor<2x2xf32>) {
  %c2 = arith.constant 2 : index
  %cast = tensor.cast %x : tensor<8xf32> to tensor<?xf32>
  %0 = tensor.expand_shape %cast [[0, 1]] output_shape [%c2, 4] : tensor<?xf32> into tensor<?x4xf32>
  %splat = tensor.splat %s : tensor<4xf32>
  %1 = tensor.expand_shape %splat [[0, 1]] output_shape [2, 2] : tensor<4xf32> into tensor<2x2xf32>
  return %0, %1 : tensor<?x4xf32>, tensor<2x2xf32>
}

func.func @cast_into_init(%s: f32, %init: tensor<?xf32>) -> tensor<4xf32> {
  %filled = linalg.fill ins(%s : f32) outs(%init : tensor<?xf32>) -> tensor<?xf32>
  %0 = tensor.cast %filled : tensor<?xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

func.func @dim_of_forall(%x: tensor<1xf32>, %init: tensor<?xf32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %all = scf.forall (%i) in (%n) shared_outs(%out = %init) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %out[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  %0 = tensor.dim %all, %c0 : tensor<?xf32>
  return %0 : index
}

func.func @pads(%x: tensor<?xf32>, %y: tensor<4xf32>, %s: f32) -> (tensor<?xf32>, tensor<4xf32>) {
  %0 = tensor.pad %x low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %s : f32
  } : tensor<?xf32> to tensor<?xf32>
  %1 = tensor.pad %y low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %s : f32
  } : tensor<4xf32> to tensor<4xf32>
  return %0, %1 : tensor<?xf32>, tensor<4xf32>
}

func.func @joins_and_slices(%x: tensor<4xf32>, %y: tensor<?xf32>, %at: index) -> (tensor<4xf32>, tensor<4xf32>, tensor<2xf32>) {
  %0 = tensor.concat dim(0) %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tensor.concat dim(0) %y : (tensor<?xf32>) -> tensor<4xf32>
  %cast = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  %2 = tensor.extract_slice %cast[1] [2] [1] : tensor<?xf32> to tensor<2xf32>
  return %0, %1, %2 : tensor<4xf32>, tensor<4xf32>, tensor<2xf32>
}
