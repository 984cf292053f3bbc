// RUN: transformd opt

func.func @makers(%n: index, %x: f32) {
  %0 = tensor.empty(%n) : tensor<3x?xf32>
  %1 = tensor.splat %x : tensor<5xf32>
  %2 = tensor.splat %x[%n] {tag} : tensor<?x5xf32>
  %3 = tensor.from_elements %x, %x : tensor<2x1xf32>
  %4 = tensor.from_elements : tensor<0xf32>
  %5 = tensor.generate %n {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } {tag} : tensor<?x3xf32>
  %6 = tensor.pad %0 nofold low[1, %n] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x?xf32> to tensor<4x?xf32>
  return
}

func.func @shapes(%t: tensor<6x?xf32>, %u: tensor<*xf32>, %s: tensor<3xi32>, %n: index) {
  %0 = tensor.cast %u : tensor<*xf32> to tensor<7xf32>
  %1 = tensor.bitcast %t : tensor<6x?xf32> to tensor<6x?xui32>
  %2 = tensor.dim {tag} %u, %n : tensor<*xf32>
  %3 = tensor.rank %u : tensor<*xf32>
  %4 = tensor.concat dim(0) %t, %t : (tensor<6x?xf32>, tensor<6x?xf32>) -> tensor<12x?xf32>
  %5 = tensor.reshape %t(%s) : (tensor<6x?xf32>, tensor<3xi32>) -> tensor<?x?x?xf32>
  %6 = tensor.expand_shape %t [[0, 1], [2]] output_shape [2, 3, %n] : tensor<6x?xf32> into tensor<2x3x?xf32>
  %7 = tensor.collapse_shape %t [[0, 1]] : tensor<6x?xf32> into tensor<?xf32>
  return
}

func.func @parts(%t: tensor<6x9xf32>, %at: tensor<5x1xi32>, %n: index) {
  %0 = tensor.extract %t[%n, %n] : tensor<6x9xf32>
  %1 = tensor.insert %0 into %t[%n, %n] : tensor<6x9xf32>
  %2 = tensor.extract_slice %t[%n, 1] [1, %n] [1, 2] : tensor<6x9xf32> to tensor<?xf32>
  %3 = tensor.insert_slice %2 into %t[0, %n] [%n, 1] [%n, 1] : tensor<?xf32> into tensor<6x9xf32>
  %4 = tensor.gather %t[%at] gather_dims([0]) unique : (tensor<6x9xf32>, tensor<5x1xi32>) -> tensor<5x9xf32>
  %5 = tensor.scatter %4 into %t[%at] scatter_dims([0]) unique : (tensor<5x9xf32>, tensor<6x9xf32>, tensor<5x1xi32>) -> tensor<6x9xf32>
  %6 = scf.forall (%i) in (6) shared_outs(%o = %t) -> tensor<6x9xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %2 into %o[%i, 0] [1, %n] [1, 1] : tensor<?xf32> into tensor<6x9xf32>
    }
  }
  return
}
