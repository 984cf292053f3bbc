// RUN: transformd opt --linalg-fuse-elementwise-ops

#id = affine_map<(i, j) -> (i, j)>
#flip = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#line = affine_map<(i) -> (i)>

func.func @chain(%a: tensor<4x6xf32>, %b: tensor<6x4xf32>) -> (tensor<6x4xf32>) {
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<4x6xf32>) outs(%a : tensor<4x6xf32>) {
  ^bb0(%x: f32, %y: f32):
    %i = linalg.index 1 : index
    %n = arith.index_cast %i : index to i32
    %f = arith.sitofp %n : i32 to f32
    %s = arith.addf %x, %f : f32
    linalg.yield %s : f32
  } -> (tensor<4x6xf32>)
  %1 = linalg.generic {indexing_maps = [#flip, #id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%0, %b : tensor<4x6xf32>, tensor<6x4xf32>) outs(%b : tensor<6x4xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s : f32
  } -> (tensor<6x4xf32>)
  %2 = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%1, %b : tensor<6x4xf32>, tensor<6x4xf32>) outs(%b : tensor<6x4xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s : f32
  } -> (tensor<6x4xf32>)
  return %2 : tensor<6x4xf32>
}

func.func @into_reduction(%a: tensor<?x?xf32>, %o: tensor<?xf32>) -> (tensor<?xf32>) {
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<?x?xf32>) outs(%a : tensor<?x?xf32>) {
  ^bb0(%x: f32, %y: f32):
    %s = arith.negf %x : f32
    linalg.yield %s : f32
  } -> (tensor<?x?xf32>)
  %1 = linalg.generic {indexing_maps = [#id, #row], iterator_types = ["parallel", "reduction"]}
      ins(%0 : tensor<?x?xf32>) outs(%o : tensor<?xf32>) {
  ^bb0(%x: f32, %y: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s : f32
  } -> (tensor<?xf32>)
  return %1 : tensor<?xf32>
}

func.func @producer_reads_init(%a: tensor<4x6xf32>, %b: tensor<4x6xf32>) -> (tensor<6x4xf32>) {
  %e = tensor.empty() : tensor<6x4xf32>
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<4x6xf32>) outs(%b : tensor<4x6xf32>) {
  ^bb0(%x: f32, %y: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s : f32
  } -> (tensor<4x6xf32>)
  %1 = linalg.generic {indexing_maps = [#flip, #id], iterator_types = ["parallel", "parallel"]}
      ins(%0 : tensor<4x6xf32>) outs(%e : tensor<6x4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %s = arith.negf %x : f32
    linalg.yield %s : f32
  } -> (tensor<6x4xf32>)
  return %1 : tensor<6x4xf32>
}

func.func @constant_and_fill(%a: tensor<4x6xf32>, %v: f32) -> (tensor<4x6xf32>) {
  %c = arith.constant dense<2.0> : tensor<4x6xf32>
  %f = linalg.fill ins(%v : f32) outs(%a : tensor<4x6xf32>) -> tensor<4x6xf32>
  %0 = linalg.generic {indexing_maps = [#id, #id, #id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%a, %c, %f : tensor<4x6xf32>, tensor<4x6xf32>, tensor<4x6xf32>) outs(%a : tensor<4x6xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32, %w: f32):
    %p = arith.mulf %x, %y : f32
    %s = arith.addf %p, %z : f32
    linalg.yield %s : f32
  } -> (tensor<4x6xf32>)
  return %0 : tensor<4x6xf32>
}

func.func @dead_result(%a: tensor<4x6xf32>, %o: tensor<4xf32>) -> (tensor<4xf32>) {
  %0:2 = linalg.generic {indexing_maps = [#id, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x6xf32>) outs(%o, %o : tensor<4xf32>, tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s, %x : f32, f32
  } -> (tensor<4xf32>, tensor<4xf32>)
  return %0#0 : tensor<4xf32>
}

func.func @through_collapse(%a: tensor<?x2x3xf32>, %b: tensor<?x6xf32>) -> (tensor<?x6xf32>) {
  %c = tensor.collapse_shape %a [[0], [1, 2]] : tensor<?x2x3xf32> into tensor<?x6xf32>
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%c : tensor<?x6xf32>) outs(%b : tensor<?x6xf32>) {
  ^bb0(%x: f32, %y: f32):
    %i = linalg.index 1 : index
    %n = arith.index_cast %i : index to i32
    %f = arith.sitofp %n : i32 to f32
    %s = arith.addf %x, %f : f32
    linalg.yield %s : f32
  } -> (tensor<?x6xf32>)
  return %0 : tensor<?x6xf32>
}

func.func @through_expansion(%a: tensor<4x6xf32>, %b: tensor<6x4xf32>) -> (tensor<2x3x4xf32>) {
  %t = linalg.transpose ins(%a : tensor<4x6xf32>) outs(%b : tensor<6x4xf32>) permutation = [1, 0]
  %e = tensor.expand_shape %t [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
  return %e : tensor<2x3x4xf32>
}

func.func @pad_of_collapse(%a: tensor<4x2x3xf32>, %v: f32) -> (tensor<7x6xf32>) {
  %c = tensor.collapse_shape %a [[0], [1, 2]] : tensor<4x2x3xf32> into tensor<4x6xf32>
  %p = tensor.pad %c low[1, 0] high[2, 0] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %v : f32
  } : tensor<4x6xf32> to tensor<7x6xf32>
  return %p : tensor<7x6xf32>
}

func.func @expansion_of_pad(%a: tensor<4x6xf32>, %v: f32) -> (tensor<7x2x3xf32>) {
  %p = tensor.pad %a low[1, 0] high[2, 0] {
  ^bb0(%p0: index, %p1: index):
    tensor.yield %v : f32
  } : tensor<4x6xf32> to tensor<7x6xf32>
  %e = tensor.expand_shape %p [[0], [1, 2]] output_shape [7, 2, 3] : tensor<7x6xf32> into tensor<7x2x3xf32>
  return %e : tensor<7x2x3xf32>
}

func.func @reshapes_of_other_axes(%a: tensor<4x2x3xf32>) -> (tensor<2x2x6xf32>) {
  %c = tensor.collapse_shape %a [[0], [1, 2]] : tensor<4x2x3xf32> into tensor<4x6xf32>
  %e = tensor.expand_shape %c [[0, 1], [2]] output_shape [2, 2, 6] : tensor<4x6xf32> into tensor<2x2x6xf32>
  return %e : tensor<2x2x6xf32>
}

func.func @transposed_constant(%o: tensor<3x2xf32>) -> (tensor<3x2xf32>) {
  %c = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %t = linalg.transpose ins(%c : tensor<2x3xf32>) outs(%o : tensor<3x2xf32>) permutation = [1, 0]
  return %t : tensor<3x2xf32>
}
