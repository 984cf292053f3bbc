// A 4096^3 matmul with bias and relu is fused, packed, vectorized and hoisted.
// status: ok
#id = affine_map<(i, j) -> (i, j)>
#col = affine_map<(i, j) -> (j)>
!m = tensor<4096x4096xf32>
func.func @fc(%a: !m, %b: !m, %bias: tensor<4096xf32>, %out: !m) -> !m {
  %z = arith.constant 0.0 : f32
  %f = linalg.fill ins(%z : f32) outs(%out : !m) -> !m
  %mm = linalg.matmul ins(%a, %b : !m, !m) outs(%f : !m) -> !m
  %r = linalg.generic {indexing_maps = [#col, #id], iterator_types = ["parallel", "parallel"]}
      ins(%bias : tensor<4096xf32>) outs(%mm : !m) {
  ^bb0(%y: f32, %x: f32):
    %s = arith.addf %x, %y : f32
    %m = arith.maximumf %s, %z : f32
    linalg.yield %m : f32
  } -> !m
  return %r : !m
}
!op = !transform.any_op
!int = !transform.param<i64>
module attributes {transform.with_named_sequence} {
transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
  %mr = transform.tune.knob<"mr"> = 4 from options = [2, 4, 8] -> !int
  %nr = transform.tune.knob<"nr"> = 16 from options = [8, 16, 32] -> !int
  %ku = transform.tune.knob<"ku"> = 4 from options = [1, 4] -> !int
  %nc = transform.tune.knob<"nc"> = 64 from options = [64, 256] -> !int
  %relu = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
  %mm = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
  %r1, %jc = transform.structured.tile_using_forall %relu tile_sizes [0, %nc] : (!op, !int) -> (!op, !op)
  %m1, %jc1 = transform.structured.fuse_into_containing_op %mm into %jc : (!op, !op) -> (!op, !op)
  %f1, %jc2 = transform.structured.fuse_into_containing_op %fill into %jc1 : (!op, !op) -> (!op, !op)
  %m2, %ir, %jr, %kr = transform.structured.tile_using_for %m1 tile_sizes [%mr, %nr, %ku] : (!op, !int, !int, !int) -> (!op, !op, !op, !op)
  %r2, %a, %b = transform.structured.tile_using_for %r1 tile_sizes [1, 16] : (!op) -> (!op, !op, !op)
  %f2, %c, %d = transform.structured.tile_using_for %f1 tile_sizes [1, 16] : (!op) -> (!op, !op, !op)
  %p, %pad, %cp = transform.structured.pad %m2 {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [0, 1, 2], nofold_flags = [0, 1, 0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
  %pb = transform.get_producer_of_operand %p[1] : (!op) -> !op
  %h = transform.structured.hoist_pad %pb by 3 loops : (!op) -> !op
  %fn = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %v = transform.structured.vectorize_children_and_apply_patterns %fn {vectorize_padding} : (!op) -> !op
  transform.apply_patterns to %v {
    transform.apply_patterns.canonicalization
    transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
  } {apply_cse} : !op
  %loops = transform.structured.match ops{["scf.for"]} in %v : (!op) -> !op
  transform.apply_licm to %loops : !op
  transform.foreach %loops : !op {
  ^bb0(%l: !op):
    transform.loop.hoist_loop_invariant_subsets %l : !op
  }
  transform.apply_patterns to %v {
    transform.apply_patterns.vector.lower_contraction lowering_strategy = outerproduct
    transform.apply_patterns.vector.transfer_permutation_patterns
    transform.apply_patterns.canonicalization
  } {apply_cse} : !op
  transform.yield
}
}
