// Reductions of up to six loops, pooling and depthwise convolutions among them. `%producers` give
// `%op` its initial value. Its loops must be in this order, which `structured.generalize` and
// `structured.interchange` can give it:
//
//   the loop that walks the largest input contiguously; the parallel loops; the reduction loops
//
// The first loop ends up innermost, where LLVM vectorizes it.
!op = !transform.any_op
!int = !transform.param<i64>

module attributes {transform.with_named_sequence} {
  // Defined in common.mlir.
  transform.named_sequence private @tidy(!op {transform.readonly})
  transform.named_sequence private @extents(!op {transform.readonly}) -> !int
  transform.named_sequence private @peel(!op {transform.readonly})
  // Defined in l1.mlir.
  transform.named_sequence private @elements_in_l1(!op {transform.readonly}) -> !int
  transform.named_sequence private @fit(!int {transform.readonly}, !int {transform.readonly}) -> (!int, !int)

  // The first loop is a reduction, and the second is parallel: a sum of each row.
  transform.named_sequence @reduce_rows(%op: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %block, %scope = transform.include @share_second_loop failures(propagate) (%op, %producers) : (!op, !op) -> (!op, !op)
    %row = transform.include @first_loop_alone failures(propagate) (%block) : (!op) -> !op
    transform.include @reduce_in_lanes failures(propagate) (%row) : (!op) -> ()
    transform.include @tidy failures(propagate) (%scope) : (!op) -> ()
    transform.yield
  }

  // No loop is parallel.
  transform.named_sequence @reduce_all(%op: !op {transform.consumed}, %producers: !op {transform.readonly}) {
    %row = transform.include @first_loop_alone failures(propagate) (%op) : (!op) -> !op
    transform.include @reduce_in_lanes failures(propagate) (%row) : (!op) -> ()
    transform.yield
  }

  // The first loop alone is parallel: a sum of each column.
  transform.named_sequence @reduce_columns(%op: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %extents = transform.include @extents failures(propagate) (%op) : (!op) -> !int
    %width, %others = transform.split_handle %extents {overflow_result = 1} : (!int) -> (!int, !int)
    %share = transform.include @share_of_a_core failures(propagate) (%op, %width) : (!op, !int) -> !int
    %room = transform.include @elements_in_l1 failures(propagate) (%op) : (!op) -> !int
    %columns, %unused = transform.include @fit failures(propagate) (%share, %room) : (!int, !int) -> (!int, !int)
    %block, %blocks = transform.structured.tile_using_forall %op tile_sizes [%columns] : (!op, !int) -> (!op, !op)
    %fused, %scope = transform.structured.fuse_into_containing_op %producers into %blocks : (!op, !op) -> (!op, !op)
    %row = transform.include @first_loop_alone failures(propagate) (%block) : (!op) -> !op
    transform.include @tidy failures(propagate) (%scope) : (!op) -> ()
    transform.yield
  }

  // The first two loops are parallel, as in pooling.
  transform.named_sequence @reduce_windows(%op: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %block, %scope = transform.include @share_second_loop failures(propagate) (%op, %producers) : (!op, !op) -> (!op, !op)
    %row = transform.include @first_loop_alone failures(propagate) (%block) : (!op) -> !op
    transform.include @tidy failures(propagate) (%scope) : (!op) -> ()
    transform.yield
  }

  transform.named_sequence @share_second_loop(%op: !op {transform.consumed}, %producers: !op {transform.consumed}) -> (!op, !op) {
    %block, %blocks = transform.structured.tile_using_forall %op tile_sizes [0, 1] : (!op) -> (!op, !op)
    %fused, %scope = transform.structured.fuse_into_containing_op %producers into %blocks : (!op, !op) -> (!op, !op)
    transform.yield %block, %scope : !op, !op
  }

  transform.named_sequence @share_of_a_core(%op: !op {transform.readonly}, %extent: !int {transform.readonly}) -> !int {
    %cores = transform.dlti.query ["CPU", "cores"] at %op : (!op) -> !int
    %share = transform.smt.constrain_params(%extent, %cores) : (!int, !int) -> !int {
    ^bb0(%n: !smt.int, %parts: !smt.int):
      %c1 = smt.int.constant 1
      %last = smt.int.sub %n, %c1
      %whole = smt.int.div %last, %parts
      %rounded_up = smt.int.add %whole, %c1
      smt.yield %rounded_up : !smt.int
    }
    transform.yield %share : !int
  }

  // Makes an `scf.for` of each loop but the first, and gives an op that has only that one.
  transform.named_sequence @first_loop_alone(%op: !op {transform.consumed}) -> !op {
    %rank = transform.match.structured %op : (!op) -> !int {
    ^bb0(%it: !op):
      %n = transform.match.structured.rank %it : (!op) -> !int
      transform.match.structured.yield %n : !int
    }
    %others = transform.smt.constrain_params(%rank) : (!int) -> !int {
    ^bb0(%n: !smt.int):
      %c1 = smt.int.constant 1
      %less = smt.int.sub %n, %c1
      smt.yield %less : !smt.int
    }
    %row = transform.tune.alternatives<"rank"> selected_region = %others : !int -> !op {
      %plain = transform.structured.generalize %op : (!op) -> !op
      transform.yield %plain : !op
    }, {
      %tile, %loops:1 = transform.structured.tile_using_for %op tile_sizes [0, 1] : (!op) -> (!op, !op)
      %plain = transform.include @without_unit_loops failures(propagate) (%loops#0) : (!op) -> !op
      transform.yield %plain : !op
    }, {
      %tile, %loops:2 = transform.structured.tile_using_for %op tile_sizes [0, 1, 1] : (!op) -> (!op, !op, !op)
      %plain = transform.include @without_unit_loops failures(propagate) (%loops#1) : (!op) -> !op
      transform.yield %plain : !op
    }, {
      %tile, %loops:3 = transform.structured.tile_using_for %op tile_sizes [0, 1, 1, 1] : (!op) -> (!op, !op, !op, !op)
      %plain = transform.include @without_unit_loops failures(propagate) (%loops#2) : (!op) -> !op
      transform.yield %plain : !op
    }, {
      %tile, %loops:4 = transform.structured.tile_using_for %op tile_sizes [0, 1, 1, 1, 1] : (!op) -> (!op, !op, !op, !op, !op)
      %plain = transform.include @without_unit_loops failures(propagate) (%loops#3) : (!op) -> !op
      transform.yield %plain : !op
    }, {
      %tile, %loops:5 = transform.structured.tile_using_for %op tile_sizes [0, 1, 1, 1, 1, 1] : (!op) -> (!op, !op, !op, !op, !op, !op)
      %plain = transform.include @without_unit_loops failures(propagate) (%loops#4) : (!op) -> !op
      transform.yield %plain : !op
    }
    transform.yield %row : !op
  }

  transform.named_sequence @without_unit_loops(%loop: !op {transform.readonly}) -> !op {
    transform.apply_patterns to %loop {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
    } : !op
    %op = transform.structured.match ops{["linalg.generic"]} in %loop : (!op) -> !op
    transform.yield %op : !op
  }

  // LLVM may not regroup a float sum. Keeping partial results side by side does it for LLVM.
  transform.named_sequence @reduce_in_lanes(%op: !op {transform.consumed}) {
    %lanes = transform.tune.knob<"lanes"> = 64 from options = [8, 32, 64] -> !int
    %which = transform.smt.constrain_params(%lanes) : (!int) -> !int {
    ^bb0(%n: !smt.int):
      %c32 = smt.int.constant 32
      %number = smt.int.div %n, %c32
      smt.yield %number : !smt.int
    }
    %loop = transform.tune.alternatives<"width"> selected_region = %which : !int -> !op {
      %fill, %partial, %merge, %for = transform.structured.tile_reduction_using_for %op by tile_sizes = [8] : (!op) -> (!op, !op, !op, !op)
      transform.yield %for : !op
    }, {
      %fill, %partial, %merge, %for = transform.structured.tile_reduction_using_for %op by tile_sizes = [32] : (!op) -> (!op, !op, !op, !op)
      transform.yield %for : !op
    }, {
      %fill, %partial, %merge, %for = transform.structured.tile_reduction_using_for %op by tile_sizes = [64] : (!op) -> (!op, !op, !op, !op)
      transform.yield %for : !op
    }
    transform.include @peel failures(propagate) (%loop) : (!op) -> ()
    transform.yield
  }
}
