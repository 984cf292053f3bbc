// RUN: transformd opt --transform-interpreter -split-input-file
func.func @permuted(%x: tensor<13x5x7xf32>, %d: tensor<3x4x5x3x4xf32>, %v: f32) -> (tensor<3x4x5x3x4xf32>, tensor<13x5x7xf32>) {
  %p = linalg.pack %x padding_value(%v : f32) outer_dims_perm = [2, 0, 1] inner_dims_pos = [2, 0] inner_tiles = [3, 4] into %d : tensor<13x5x7xf32> -> tensor<3x4x5x3x4xf32>
  %u = linalg.unpack %d outer_dims_perm = [2, 0, 1] inner_dims_pos = [2, 0] inner_tiles = [3, 4] into %x : tensor<3x4x5x3x4xf32> -> tensor<13x5x7xf32>
  return %p, %u : tensor<3x4x5x3x4xf32>, tensor<13x5x7xf32>
}

func.func @open(%x: tensor<?x?xf32>, %d: tensor<?x?x4xf32>, %v: f32) -> (tensor<?x?x4xf32>, tensor<?x?xf32>) {
  %p = linalg.pack %x inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<?x?xf32> -> tensor<?x?x4xf32>
  %u = linalg.unpack %d inner_dims_pos = [1] inner_tiles = [4] into %x : tensor<?x?x4xf32> -> tensor<?x?xf32>
  return %p, %u : tensor<?x?x4xf32>, tensor<?x?xf32>
}

func.func @one_tile(%x: tensor<3x5xf32>, %d: tensor<1x1x4x8xf32>, %v: f32) -> (tensor<1x1x4x8xf32>, tensor<3x5xf32>) {
  %p = linalg.pack %x padding_value(%v : f32) inner_dims_pos = [0, 1] inner_tiles = [4, 8] into %d : tensor<3x5xf32> -> tensor<1x1x4x8xf32>
  %u = linalg.unpack %d inner_dims_pos = [0, 1] inner_tiles = [4, 8] into %x : tensor<1x1x4x8xf32> -> tensor<3x5xf32>
  return %p, %u : tensor<1x1x4x8xf32>, tensor<3x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %p = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.pack">
    %lp:3 = transform.structured.lower_pack %p : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %u = transform.structured.match ops{["linalg.unpack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.unpack">
    %lu:4 = transform.structured.lower_unpack %u : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
}

// -----

func.func @one_tile(%x: tensor<3x5xf32>, %d: tensor<1x1x4x8xf32>, %v: f32) -> (tensor<1x1x4x8xf32>, tensor<3x5xf32>) {
  %p = linalg.pack %x padding_value(%v : f32) inner_dims_pos = [0, 1] inner_tiles = [4, 8] into %d : tensor<3x5xf32> -> tensor<1x1x4x8xf32>
  %u = linalg.unpack %d inner_dims_pos = [0, 1] inner_tiles = [4, 8] into %x : tensor<1x1x4x8xf32> -> tensor<3x5xf32>
  return %p, %u : tensor<1x1x4x8xf32>, tensor<3x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %p = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.pack">
    %lp:3 = transform.structured.lower_pack %p {lowerPadLikeWithInsertSlice = false} : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %u = transform.structured.match ops{["linalg.unpack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.unpack">
    %lu:4 = transform.structured.lower_unpack %u {lowerUnpadLikeWithExtractSlice = false} : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
}
