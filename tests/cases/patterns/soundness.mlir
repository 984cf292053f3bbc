// RUN: transformd opt --transform-interpreter
// REFERENCE: differs, it rewrites each of these and changes what it computes

// The init changes as the sum runs, and the input does not.
func.func @input_is_the_accumulator(%x: tensor<4x5xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%x, %y : tensor<4x5xf32>, tensor<4xf32>) outs(%y : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %p = arith.mulf %a, %b : f32
    %q = arith.addf %p, %o : f32
    linalg.yield %q : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func @every_other_row(%m: memref<8x4xf32>, %i: index) -> vector<2x4xf32> {
  %v = memref.subview %m[0, 0] [4, 4] [2, 1] : memref<8x4xf32> to memref<4x4xf32, strided<[8, 1]>>
  %r = vector.load %v[%i, %i] : memref<4x4xf32, strided<[8, 1]>>, vector<2x4xf32>
  return %r : vector<2x4xf32>
}

func.func @read_past_the_row(%m: memref<32xf32>, %i: index, %p: f32) -> vector<8xf32> {
  %e = memref.expand_shape %m [[0, 1]] output_shape [8, 4] : memref<32xf32> into memref<8x4xf32>
  %r = vector.transfer_read %e[%i, %i], %p : memref<8x4xf32>, vector<8xf32>
  return %r : vector<8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.linalg.erase_unnecessary_inputs
      transform.apply_patterns.memref.fold_memref_alias_ops
      transform.apply_patterns.tensor.fold_into_pack_and_unpack
    } : !transform.any_op
    transform.yield
  }
}
