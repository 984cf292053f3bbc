// RUN: transformd opt --transform-interpreter
func.func @slice_of_slice(%x: tensor<9x20x30xf32>, %o: index) -> tensor<3xf32> {
  %a = tensor.extract_slice %x[2, %o, 4] [1, 10, 8] [1, 1, 1] : tensor<9x20x30xf32> to tensor<10x8xf32>
  %b = tensor.extract_slice %a[%o, 2] [1, 3] [1, 1] : tensor<10x8xf32> to tensor<3xf32>
  return %b : tensor<3xf32>
}

func.func @strided(%x: tensor<90xf32>, %o: index, %s: index) -> tensor<3xf32> {
  %a = tensor.extract_slice %x[%o] [10] [%s] : tensor<90xf32> to tensor<10xf32>
  %b = tensor.extract_slice %a[%o] [3] [2] : tensor<10xf32> to tensor<3xf32>
  return %b : tensor<3xf32>
}

func.func @whole_insertion(%x: tensor<4xf32>, %t: tensor<1x4xf32>, %y: tensor<5x6x7xf32>, %o: index) -> tensor<5x6x7xf32> {
  %a = tensor.insert_slice %x into %t[0, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<1x4xf32>
  %b = tensor.insert_slice %a into %y[%o, 1, 2] [1, 1, 4] [1, 1, 1] : tensor<1x4xf32> into tensor<5x6x7xf32>
  return %b : tensor<5x6x7xf32>
}

func.func @open_insertion(%x: tensor<?xf32>, %t: tensor<?xf32>, %y: tensor<5x9xf32>, %o: index, %n: index) -> tensor<5x9xf32> {
  %a = tensor.insert_slice %x into %t[%o] [%n] [1] : tensor<?xf32> into tensor<?xf32>
  %b = tensor.insert_slice %a into %y[%o, 1] [1, %n] [1, 1] : tensor<?xf32> into tensor<5x9xf32>
  return %b : tensor<5x9xf32>
}

func.func @partial_insertion(%x: tensor<2xf32>, %t: tensor<4xf32>, %y: tensor<9xf32>) -> tensor<9xf32> {
  %a = tensor.insert_slice %x into %t[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  %b = tensor.insert_slice %a into %y[3] [4] [1] : tensor<4xf32> into tensor<9xf32>
  return %b : tensor<9xf32>
}

func.func @parallel(%x: tensor<4xf32>, %t: tensor<1x4xf32>, %y: tensor<5x4xf32>) -> tensor<5x4xf32> {
  %r = scf.forall (%i) in (5) shared_outs(%o = %y) -> tensor<5x4xf32> {
    %a = tensor.insert_slice %x into %t[0, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<1x4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %a into %o[%i, 0] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<5x4xf32>
    }
  }
  return %r : tensor<5x4xf32>
}

func.func @slice_of_expansion(%x: tensor<6x8xf32>, %t: tensor<1x1x6x8xf32>, %n: index) -> tensor<?x3xf32> {
  %a = tensor.insert_slice %x into %t[0, 0, 0, 0] [1, 1, 6, 8] [1, 1, 1, 1] : tensor<6x8xf32> into tensor<1x1x6x8xf32>
  %b = tensor.extract_slice %a[0, 0, 1, 2] [1, 1, %n, 3] [1, 1, 1, 1] : tensor<1x1x6x8xf32> to tensor<?x3xf32>
  return %b : tensor<?x3xf32>
}

func.func @expansion_of_slice(%x: tensor<7x1x9x9xf32>, %t: tensor<1x6x8xf32>) -> tensor<1x6x8xf32> {
  %a = tensor.extract_slice %x[3, 0, 1, 1] [1, 1, 6, 8] [1, 1, 1, 1] : tensor<7x1x9x9xf32> to tensor<6x8xf32>
  %b = tensor.insert_slice %a into %t[0, 0, 0] [1, 6, 8] [1, 1, 1] : tensor<6x8xf32> into tensor<1x6x8xf32>
  return %b : tensor<1x6x8xf32>
}

func.func @transfers(%x: tensor<9x20x30xf32>, %t: tensor<4x8xf32>, %o: index, %p: f32) -> tensor<9x20x30xf32> {
  %c0 = arith.constant 0 : index
  %a = tensor.extract_slice %x[2, %o, 4] [6, 1, 12] [1, 1, 1] : tensor<9x20x30xf32> to tensor<6x12xf32>
  %v = vector.transfer_read %a[%o, %c0], %p {in_bounds = [true, true]} : tensor<6x12xf32>, vector<4x8xf32>
  %w = vector.transfer_write %v, %t[%c0, %c0] {in_bounds = [true, true]} : vector<4x8xf32>, tensor<4x8xf32>
  %b = tensor.insert_slice %w into %x[1, %o, 3] [4, 1, 8] [1, 1, 1] : tensor<4x8xf32> into tensor<9x20x30xf32>
  return %b : tensor<9x20x30xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.tensor.fold_tensor_subset_ops
    } : !transform.any_op
    transform.yield
  }
}
