// RUN: transformd opt --transform-interpreter
#id2 = affine_map<(i, j) -> (i, j)>
#id3 = affine_map<(i, j, k) -> (i, j, k)>

func.func @row_sums(%x: tensor<1x?x1x5xf32>, %acc: tensor<1x?x1xf32>) -> tensor<1x?x1xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(a, b, c, d) -> (a, b, c, d)>, affine_map<(a, b, c, d) -> (a, b, c)>], iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%x : tensor<1x?x1x5xf32>) outs(%acc : tensor<1x?x1xf32>) attrs = {note} {
  ^bb0(%v: f32, %a: f32):
    %s = arith.addf %v, %a : f32
    linalg.yield %s : f32
  } -> tensor<1x?x1xf32>
  return %r : tensor<1x?x1xf32>
}

func.func @indices(%n: index) -> tensor<3x1x?xindex> {
  %e = tensor.empty(%n) : tensor<3x1x?xindex>
  %r = linalg.generic {indexing_maps = [#id3], iterator_types = ["parallel", "parallel", "parallel"]} outs(%e : tensor<3x1x?xindex>) {
  ^bb0(%o: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = linalg.index 2 : index
    %s = arith.addi %i, %j : index
    %t = arith.muli %s, %k : index
    linalg.yield %t : index
  } -> tensor<3x1x?xindex>
  return %r : tensor<3x1x?xindex>
}

func.func @all_units(%x: tensor<1x1xf32>, %s: f32) -> tensor<1x1xf32> {
  %e = tensor.empty() : tensor<1x1xf32>
  %z = linalg.fill ins(%s : f32) outs(%e : tensor<1x1xf32>) -> tensor<1x1xf32>
  %r = linalg.generic {indexing_maps = [#id2, affine_map<(i, j) -> ()>, #id2], iterator_types = ["parallel", "parallel"]}
      ins(%x, %s : tensor<1x1xf32>, f32) outs(%z : tensor<1x1xf32>) {
  ^bb0(%v: f32, %w: f32, %o: f32):
    %p = arith.mulf %v, %w : f32
    %q = arith.addf %p, %o : f32
    linalg.yield %q : f32
  } -> tensor<1x1xf32>
  return %r : tensor<1x1xf32>
}

func.func @broadcast(%x: tensor<1x5xf32>, %y: tensor<4x5xf32>) -> tensor<4x5xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (0, j)>, #id2], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<1x5xf32>) outs(%y : tensor<4x5xf32>) {
  ^bb0(%v: f32, %o: f32):
    linalg.yield %v : f32
  } -> tensor<4x5xf32>
  return %r : tensor<4x5xf32>
}

func.func @window(%x: tensor<1x3xf32>, %w: tensor<1x3xf32>, %y: tensor<1x?xf32>) -> tensor<1x?xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, p, q) -> (i + p, j + q)>, affine_map<(i, j, p, q) -> (p, q)>, affine_map<(i, j, p, q) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%x, %w : tensor<1x3xf32>, tensor<1x3xf32>) outs(%y : tensor<1x?xf32>) {
  ^bb0(%v: f32, %u: f32, %o: f32):
    %p = arith.mulf %v, %u : f32
    %q = arith.addf %p, %o : f32
    linalg.yield %q : f32
  } -> tensor<1x?xf32>
  return %r : tensor<1x?xf32>
}

func.func @buffers(%x: memref<1x6xf32>, %y: memref<?x1xf32>) {
  linalg.generic {indexing_maps = [#id2, affine_map<(i, j) -> (j, i)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : memref<1x6xf32>) outs(%y : memref<?x1xf32>) {
  ^bb0(%v: f32, %o: f32):
    linalg.yield %v : f32
  }
  return
}

func.func @strided_buffer(%x: memref<1x6xf32, strided<[12, 2]>>, %y: memref<1x6xf32>) {
  linalg.generic {indexing_maps = [#id2, #id2], iterator_types = ["parallel", "parallel"]}
      ins(%x : memref<1x6xf32, strided<[12, 2]>>) outs(%y : memref<1x6xf32>) {
  ^bb0(%v: f32, %o: f32):
    linalg.yield %v : f32
  }
  return
}

func.func @padded(%x: tensor<1x?x1x3xf32>, %v: f32) -> tensor<1x?x3x3xf32> {
  %r = tensor.pad %x low[0, 1, 1, 0] high[0, 2, 1, 0] {
  ^bb0(%a: index, %b: index, %c: index, %d: index):
    tensor.yield %v : f32
  } : tensor<1x?x1x3xf32> to tensor<1x?x3x3xf32>
  return %r : tensor<1x?x3x3xf32>
}

func.func @slices(%x: tensor<4x5x6xf32>, %y: tensor<4x5x6xf32>) -> tensor<4x5x6xf32> {
  %s = tensor.extract_slice %x[1, 0, 2] [1, 5, 1] [1, 1, 1] : tensor<4x5x6xf32> to tensor<1x5x1xf32>
  %r = tensor.insert_slice %s into %y[2, 0, 3] [1, 5, 1] [1, 1, 1] : tensor<1x5x1xf32> into tensor<4x5x6xf32>
  return %r : tensor<4x5x6xf32>
}

func.func @two_open_sizes(%x: tensor<?x1x?xf32>, %y: tensor<?x1x?xf32>) -> tensor<?x1x?xf32> {
  %a = linalg.generic {indexing_maps = [#id3, #id3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%x : tensor<?x1x?xf32>) outs(%y : tensor<?x1x?xf32>) {
  ^bb0(%v: f32, %o: f32):
    %n = arith.negf %v : f32
    linalg.yield %n : f32
  } -> tensor<?x1x?xf32>
  return %a : tensor<?x1x?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_reshapes
    } : !transform.any_op
    transform.yield
  }
}
