// RUN: transformd opt -split-input-file -verify-diagnostics

func.func @f(%t: tensor<6xf32>) {
  // expected-error @below {{slice along dimension 0 runs out-of-bounds: 6 >= 6}}
  %0 = tensor.extract_slice %t[4] [3] [1] : tensor<6xf32> to tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>) {
  // expected-error @below {{expected mixed offsets rank to match mixed sizes rank (2 vs 1) so the rank of the result type is well-formed.}}
  %0 = tensor.extract_slice %t[0, 0] [3] [1] : tensor<6xf32> to tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>) {
  // expected-error @below {{expected mixed sizes rank to match mixed strides rank (2 vs 1) so the rank of the result type is well-formed.}}
  %0 = tensor.extract_slice %t[0] [3, 1] [1] : tensor<6xf32> to tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>) {
  // expected-error @below {{expected mixed sizes rank to match mixed strides rank (1 vs 2) so the rank of the result type is well-formed.}}
  %0 = tensor.extract_slice %t[0] [3] [1, 1] : tensor<6xf32> to tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>) {
  // expected-error @below {{expected offsets to be non-negative, but got -1}}
  %0 = tensor.extract_slice %t[-1] [3] [1] : tensor<6xf32> to tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>) {
  // expected-error @below {{offset 0 is out-of-bounds: 6 >= 6}}
  %0 = tensor.extract_slice %t[6] [0] [1] : tensor<6xf32> to tensor<0xf32>
  return
}

// -----

func.func @f(%t: tensor<6x2xf32>, %p: tensor<3xf32>) {
  // expected-error @below {{expected type to be 'tensor<3x2xf32>' or a rank-reduced version. (size mismatch)}}
  %0 = tensor.insert_slice %p into %t[0, 0] [3, 2] [1, 1] : tensor<3xf32> into tensor<6x2xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>) {
  // expected-error @below {{'tensor.cast' op operand type 'tensor<6xf32>' and result type 'tensor<5xf32>' are cast incompatible}}
  %0 = tensor.cast %t : tensor<6xf32> to tensor<5xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>) {
  // expected-error @below {{'tensor.bitcast' op operand type 'tensor<6xf32>' and result type 'tensor<6xi8>' are cast incompatible}}
  %0 = tensor.bitcast %t : tensor<6xf32> to tensor<6xi8>
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{'tensor.empty' op incorrect number of dynamic sizes, has 1, expected 0}}
  %0 = tensor.empty(%n) : tensor<6xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>) {
  // expected-error @below {{'tensor.expand_shape' op expected dimension 0 of collapsed type to be static value of 4}}
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : tensor<6xf32> into tensor<2x2xf32>
  return
}

// -----

func.func @f(%t: tensor<2x3x5xf32>) {
  // expected-error @below {{'tensor.collapse_shape' op expected reassociation map #0 to be valid and contiguous.}}
  %0 = tensor.collapse_shape %t [[0, 2], [1]] : tensor<2x3x5xf32> into tensor<10x3xf32>
  return
}

// -----

func.func @f(%t: tensor<2x3xf32>) {
  // expected-error @below {{'tensor.collapse_shape' op expected collapsed type to be 'tensor<6xf32>', but got 'tensor<6xi32>'}}
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<2x3xf32> into tensor<6xi32>
  return
}

// -----

func.func @f(%t: tensor<2x3xf32>, %u: tensor<2x5xf32>) {
  // expected-error @below {{'tensor.concat' op static concatenation size mismatch along non-concatenated dimension 1}}
  %0 = tensor.concat dim(0) %t, %u : (tensor<2x3xf32>, tensor<2x5xf32>) -> tensor<4x?xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>, %at: tensor<5x1xi32>) {
  // expected-error @below {{'tensor.gather' op gather_dims value must be smaller than source rank}}
  %0 = tensor.gather %t[%at] gather_dims([1]) : (tensor<6xf32>, tensor<5x1xi32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>, %x: f32) {
  // expected-error @below {{specified type 'tensor<7xf32>' does not match the inferred type 'tensor<8xf32>'}}
  %0 = tensor.pad %t low[1] high[1] { ^bb0(%i: index): tensor.yield %x : f32 } : tensor<6xf32> to tensor<7xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>, %x: f32) {
  // expected-error @below {{specified type 'tensor<?xf32>' does not match the inferred type 'tensor<8xf32>'}}
  %0 = tensor.pad %t low[1] high[1] { ^bb0(%i: index): tensor.yield %x : f32 } : tensor<6xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>, %x: f32) {
  // expected-error @below {{failed to infer expectedType from sourceType 'tensor<6xf32>', specified resultType is 'tensor<8xf32>'}}
  %0 = tensor.pad %t low[1, 1] high[1] { ^bb0(%i: index): tensor.yield %x : f32 } : tensor<6xf32> to tensor<8xf32>
  return
}
