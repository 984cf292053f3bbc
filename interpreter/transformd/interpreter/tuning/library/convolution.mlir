// Direct 2-D convolutions, of any stride and dilation, laid out as contraction.mlir describes. The
// rows are the pixels of one line of the output, and the columns are its channels. The arguments
// are as in matmul.mlir.
!op = !transform.any_op
!int = !transform.param<i64>

module attributes {transform.with_named_sequence} {
  // Defined in common.mlir.
  transform.named_sequence private @extents(!op {transform.readonly}) -> !int
  // Defined in contraction.mlir.
  transform.named_sequence private @contraction_sizes(!op {transform.readonly}, !int {transform.readonly}, !int {transform.readonly}, !int {transform.readonly}) -> (!int, !int, !int, !int)
  transform.named_sequence private @lower_pack(!op {transform.readonly}) -> !op
  transform.named_sequence private @copy_in_vectors(!op {transform.consumed})
  transform.named_sequence private @sum_in_registers(!op {transform.readonly}, !op {transform.readonly}, !op {transform.readonly})
  transform.named_sequence private @fuse_block(!op {transform.readonly}, !op {transform.consumed}, !op {transform.readonly}) -> (!op, !op, !op)
  transform.named_sequence private @fuse_strip(!op {transform.consumed}, !op {transform.readonly}) -> !op

  // The loops are (n, h, w, f, kh, kw, c). Up to 100 pixels, reading the filter is most of the work.
  transform.named_sequence @conv_2d_nhwc_hwcf(%op: !op {transform.readonly}, %last: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %extents = transform.include @extents failures(propagate) (%op) : (!op) -> !int
    %n, %h, %w, %f, %kh, %kw, %c = transform.split_handle %extents : (!int) -> (!int, !int, !int, !int, !int, !int, !int)
    %is_small = transform.include @is_small_image failures(propagate) (%h, %w) : (!int, !int) -> !int
    transform.tune.alternatives<"order"> selected_region = %is_small : !int {
      transform.include @conv_by_line failures(propagate) (%op, %last, %producers) : (!op, !op, !op) -> ()
    }, {
      transform.include @conv_by_filter_rows failures(propagate) (%op, %last, %producers) : (!op, !op, !op) -> ()
    }
    transform.yield
  }

  // The filter is read once, in order, 128 rows at a time. The whole output block stays in L2.
  transform.named_sequence @conv_by_filter_rows(%op: !op {transform.readonly}, %last: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %extents = transform.include @extents failures(propagate) (%op) : (!op) -> !int
    %n, %h, %w, %f, %kh, %kw, %c = transform.split_handle %extents : (!int) -> (!int, !int, !int, !int, !int, !int, !int)
    %kc = transform.param.constant 128 : i64 -> !int
    %mr, %nr, %nc, %which = transform.include @contraction_sizes failures(propagate) (%op, %w, %f, %kc) : (!op, !int, !int, !int) -> (!int, !int, !int, !int)
    transform.annotate %op "contraction" : !op
    %block, %blocks = transform.structured.tile_using_forall %last tile_sizes [1, 0, 0, %nc] : (!op, !int) -> (!op, !op)
    %fused, %scope = transform.structured.fuse_into_containing_op %producers into %blocks : (!op, !op) -> (!op, !op)
    transform.apply_dce to %scope : !op
    %sum = transform.structured.match attributes {contraction} in %scope : (!op) -> !op
    %packed = transform.tune.alternatives<"nr"> selected_region = %which : !int -> !op {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 0, 8, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 0, 16, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 0, 32, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 0, 64, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }
    %right = transform.get_producer_of_operand %packed[1] : (!op) -> !op
    %in_panels:3 = transform.structured.pack_transpose %right with_compute_op(%packed) outer_perm = [3, 0, 1, 2] : (!op, !op) -> (!op, !op, !op)
    %chunk, %chunks:3 = transform.structured.tile_using_for %in_panels#0 tile_sizes [0, 0, 0, 0, 1, 1, %kc] : (!op, !int) -> (!op, !op, !op, !op)
    %pack, %loop = transform.structured.fuse_into_containing_op %in_panels#1 into %chunks#2 : (!op, !op) -> (!op, !op)
    %copy = transform.include @lower_pack failures(propagate) (%pack) : (!op) -> !op
    %line, %lines = transform.structured.tile_using_for %copy tile_sizes [0, 0, 0, 1] : (!op) -> (!op, !op)
    transform.include @copy_in_vectors failures(propagate) (%line) : (!op) -> ()
    %panel, %panels = transform.structured.tile_using_for %chunk tile_sizes [0, 0, 0, 1] : (!op) -> (!op, !op)
    %tile, %tiles:2 = transform.structured.tile_using_for %panel tile_sizes [0, 1, %mr] : (!op, !int) -> (!op, !op, !op)
    %step, %depth = transform.structured.tile_using_for %tile tile_sizes [0, 0, 0, 0, 0, 0, 1] : (!op) -> (!op, !op)
    transform.annotate %depth "depth" : !op
    %one, %row = transform.structured.tile_using_for %step tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
    transform.include @sum_in_registers failures(propagate) (%scope, %tiles#1, %row) : (!op, !op, !op) -> ()
    transform.yield
  }

  // The filter is packed once for each block, and read again for each line.
  transform.named_sequence @conv_by_line(%op: !op {transform.readonly}, %last: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %extents = transform.include @extents failures(propagate) (%op) : (!op) -> !int
    %n, %h, %w, %f, %kh, %kw, %c = transform.split_handle %extents : (!int) -> (!int, !int, !int, !int, !int, !int, !int)
    %k = transform.include @window_depth failures(propagate) (%kh, %kw, %c) : (!int, !int, !int) -> !int
    %mr, %nr, %nc, %which = transform.include @contraction_sizes failures(propagate) (%op, %w, %f, %k) : (!op, !int, !int, !int) -> (!int, !int, !int, !int)
    transform.annotate %op "contraction" : !op
    %block, %blocks = transform.structured.tile_using_forall %last tile_sizes [1, 0, 0, %nc] : (!op, !int) -> (!op, !op)
    %scope, %kernel, %store = transform.include @fuse_block failures(propagate) (%block, %producers, %blocks) : (!op, !op, !op) -> (!op, !op, !op)
    %strip, %strips = transform.structured.tile_using_for %store tile_sizes [0, 1] : (!op) -> (!op, !op)
    %sum = transform.include @fuse_strip failures(propagate) (%kernel, %strips) : (!op, !op) -> !op
    %packed = transform.tune.alternatives<"nr"> selected_region = %which : !int -> !op {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 0, 8, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 0, 16, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 0, 32, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 0, 64, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }
    %right = transform.get_producer_of_operand %packed[1] : (!op) -> !op
    %in_panels:3 = transform.structured.pack_transpose %right with_compute_op(%packed) outer_perm = [3, 0, 1, 2] : (!op, !op) -> (!op, !op, !op)
    transform.apply_licm to %strips : !op
    // Copy a row at a time, so that the reads are contiguous.
    %copy = transform.include @lower_pack failures(propagate) (%in_panels#1) : (!op) -> !op
    %line, %lines:3 = transform.structured.tile_using_for %copy tile_sizes [0, 1, 1, 1] : (!op) -> (!op, !op, !op, !op)
    transform.include @copy_in_vectors failures(propagate) (%line) : (!op) -> ()
    %tile, %tiles:2 = transform.structured.tile_using_for %in_panels#0 tile_sizes [0, 0, %mr, 1] : (!op, !int) -> (!op, !op, !op)
    %step, %depth:3 = transform.structured.tile_using_for %tile tile_sizes [0, 0, 0, 0, 1, 1, 1] : (!op) -> (!op, !op, !op, !op)
    transform.annotate %depth#2 "depth" : !op
    %one, %row = transform.structured.tile_using_for %step tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
    transform.include @sum_in_registers failures(propagate) (%scope, %tiles#0, %row) : (!op, !op, !op) -> ()
    transform.yield
  }

  // The same loops, with a filter whose panels already come first.
  transform.named_sequence @conv_2d_nhwc_fhwc(%op: !op {transform.readonly}, %last: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %extents = transform.include @extents failures(propagate) (%op) : (!op) -> !int
    %n, %h, %w, %f, %kh, %kw, %c = transform.split_handle %extents : (!int) -> (!int, !int, !int, !int, !int, !int, !int)
    %k = transform.include @window_depth failures(propagate) (%kh, %kw, %c) : (!int, !int, !int) -> !int
    %mr, %nr, %nc, %which = transform.include @contraction_sizes failures(propagate) (%op, %w, %f, %k) : (!op, !int, !int, !int) -> (!int, !int, !int, !int)
    transform.annotate %op "contraction" : !op
    %block, %blocks = transform.structured.tile_using_forall %last tile_sizes [1, 0, 0, %nc] : (!op, !int) -> (!op, !op)
    %scope, %kernel, %store = transform.include @fuse_block failures(propagate) (%block, %producers, %blocks) : (!op, !op, !op) -> (!op, !op, !op)
    %strip, %strips = transform.structured.tile_using_for %store tile_sizes [0, 1] : (!op) -> (!op, !op)
    %sum = transform.include @fuse_strip failures(propagate) (%kernel, %strips) : (!op, !op) -> !op
    %packed = transform.tune.alternatives<"nr"> selected_region = %which : !int -> !op {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 0, 8, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 0, 16, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 0, 32, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 0, 64, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }
    transform.apply_licm to %strips : !op
    %tile, %tiles:2 = transform.structured.tile_using_for %packed tile_sizes [0, 0, %mr, 1] : (!op, !int) -> (!op, !op, !op)
    %step, %depth:3 = transform.structured.tile_using_for %tile tile_sizes [0, 0, 0, 0, 1, 1, 1] : (!op) -> (!op, !op, !op, !op)
    transform.annotate %depth#2 "depth" : !op
    %one, %row = transform.structured.tile_using_for %step tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
    transform.include @sum_in_registers failures(propagate) (%scope, %tiles#0, %row) : (!op, !op, !op) -> ()
    transform.yield
  }

  // The loops are (n, f, h, w, c, kh, kw).
  transform.named_sequence @conv_2d_nchw_fchw(%op: !op {transform.readonly}, %last: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %extents = transform.include @extents failures(propagate) (%op) : (!op) -> !int
    %n, %f, %h, %w, %c, %kh, %kw = transform.split_handle %extents : (!int) -> (!int, !int, !int, !int, !int, !int, !int)
    %is_small = transform.include @is_small_image failures(propagate) (%h, %w) : (!int, !int) -> !int
    transform.tune.alternatives<"order"> selected_region = %is_small : !int {
      transform.include @nchw_by_line failures(propagate) (%op, %last, %producers) : (!op, !op, !op) -> ()
    }, {
      transform.include @nchw_by_channels failures(propagate) (%op, %last, %producers) : (!op, !op, !op) -> ()
    }
    transform.yield
  }

  // 64 channels at a time, so that their planes of the image stay in the cache.
  transform.named_sequence @nchw_by_channels(%op: !op {transform.readonly}, %last: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %extents = transform.include @extents failures(propagate) (%op) : (!op) -> !int
    %n, %f, %h, %w, %c, %kh, %kw = transform.split_handle %extents : (!int) -> (!int, !int, !int, !int, !int, !int, !int)
    %kc = transform.param.constant 64 : i64 -> !int
    %k = transform.include @window_depth failures(propagate) (%kh, %kw, %kc) : (!int, !int, !int) -> !int
    %mr, %nr, %nc, %which = transform.include @contraction_sizes failures(propagate) (%op, %w, %f, %k) : (!op, !int, !int, !int) -> (!int, !int, !int, !int)
    transform.annotate %op "contraction" : !op
    %block, %blocks = transform.structured.tile_using_forall %last tile_sizes [1, %nc] : (!op, !int) -> (!op, !op)
    %fused, %scope = transform.structured.fuse_into_containing_op %producers into %blocks : (!op, !op) -> (!op, !op)
    transform.apply_dce to %scope : !op
    %sum = transform.structured.match attributes {contraction} in %scope : (!op) -> !op
    %packed = transform.tune.alternatives<"nr"> selected_region = %which : !int -> !op {
      %p = transform.structured.pack %sum packed_sizes = [0, 8, 0, 0, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 16, 0, 0, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 32, 0, 0, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 64, 0, 0, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }
    %right = transform.get_producer_of_operand %packed[1] : (!op) -> !op
    %chunk, %chunks = transform.structured.tile_using_for %packed tile_sizes [0, 0, 0, 0, %kc] : (!op, !int) -> (!op, !op)
    %pack, %loop = transform.structured.fuse_into_containing_op %right into %chunks : (!op, !op) -> (!op, !op)
    %tile, %tiles:3 = transform.structured.tile_using_for %chunk tile_sizes [0, 1, 1, %mr] : (!op, !int) -> (!op, !op, !op, !op)
    %step, %depth:3 = transform.structured.tile_using_for %tile tile_sizes [0, 0, 0, 0, 1, 1, 1] : (!op) -> (!op, !op, !op, !op)
    %one, %row = transform.structured.tile_using_for %step tile_sizes [0, 0, 0, 1] : (!op) -> (!op, !op)
    transform.include @sum_in_registers failures(propagate) (%scope, %tiles#2, %row) : (!op, !op, !op) -> ()
    transform.yield
  }

  transform.named_sequence @nchw_by_line(%op: !op {transform.readonly}, %last: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %extents = transform.include @extents failures(propagate) (%op) : (!op) -> !int
    %n, %f, %h, %w, %c, %kh, %kw = transform.split_handle %extents : (!int) -> (!int, !int, !int, !int, !int, !int, !int)
    %k = transform.include @window_depth failures(propagate) (%kh, %kw, %c) : (!int, !int, !int) -> !int
    %mr, %nr, %nc, %which = transform.include @contraction_sizes failures(propagate) (%op, %w, %f, %k) : (!op, !int, !int, !int) -> (!int, !int, !int, !int)
    transform.annotate %op "contraction" : !op
    %block, %blocks = transform.structured.tile_using_forall %last tile_sizes [1, %nc] : (!op, !int) -> (!op, !op)
    %scope, %kernel, %store = transform.include @fuse_block failures(propagate) (%block, %producers, %blocks) : (!op, !op, !op) -> (!op, !op, !op)
    %strip, %strips = transform.structured.tile_using_for %store tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
    %sum = transform.include @fuse_strip failures(propagate) (%kernel, %strips) : (!op, !op) -> !op
    %packed = transform.tune.alternatives<"nr"> selected_region = %which : !int -> !op {
      %p = transform.structured.pack %sum packed_sizes = [0, 8, 0, 0, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 16, 0, 0, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 32, 0, 0, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 64, 0, 0, 0, 0, 0] : (!op) -> !op
      transform.yield %p : !op
    }
    transform.apply_licm to %strips : !op
    %tile, %tiles:2 = transform.structured.tile_using_for %packed tile_sizes [0, 1, 0, %mr] : (!op, !int) -> (!op, !op, !op)
    // No loop is marked `depth`: with `kw` unrolled, LLVM shares the pixels and runs out of registers.
    %step, %depth:3 = transform.structured.tile_using_for %tile tile_sizes [0, 0, 0, 0, 1, 1, 1] : (!op) -> (!op, !op, !op, !op)
    %one, %row = transform.structured.tile_using_for %step tile_sizes [0, 0, 0, 1] : (!op) -> (!op, !op)
    transform.include @sum_in_registers failures(propagate) (%scope, %tiles#1, %row) : (!op, !op, !op) -> ()
    transform.yield
  }

  transform.named_sequence @is_small_image(%h: !int {transform.readonly}, %w: !int {transform.readonly}) -> !int {
    %is_small = transform.smt.constrain_params(%h, %w) : (!int, !int) -> !int {
    ^bb0(%height: !smt.int, %width: !smt.int):
      %c0 = smt.int.constant 0
      %c1 = smt.int.constant 1
      %c100 = smt.int.constant 100
      %pixels = smt.int.mul %height, %width
      %are_few = smt.int.cmp le %pixels, %c100
      %choice = smt.ite %are_few, %c1, %c0 : !smt.int
      smt.yield %choice : !smt.int
    }
    transform.yield %is_small : !int
  }

  transform.named_sequence @window_depth(%kh: !int {transform.readonly}, %kw: !int {transform.readonly}, %c: !int {transform.readonly}) -> !int {
    %depth = transform.smt.constrain_params(%kh, %kw, %c) : (!int, !int, !int) -> !int {
    ^bb0(%height: !smt.int, %width: !smt.int, %channels: !smt.int):
      %product = smt.int.mul %height, %width, %channels
      smt.yield %product : !smt.int
    }
    transform.yield %depth : !int
  }
}
