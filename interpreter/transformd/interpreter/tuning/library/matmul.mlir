// Matmuls, laid out as contraction.mlir describes. `%op` is the matmul, `%last` the last op of the
// kernel, and `%producers` its other ops. Where `%op` is not `%last`, it is among `%producers`.
// Where it is, mlir-opt wants two handles to it: `transform.merge_handles %op` makes another.
!op = !transform.any_op
!int = !transform.param<i64>

module attributes {transform.with_named_sequence} {
  // Defined in common.mlir.
  transform.named_sequence private @extents(!op {transform.readonly}) -> !int
  // Defined in contraction.mlir.
  transform.named_sequence private @contraction_sizes(!op {transform.readonly}, !int {transform.readonly}, !int {transform.readonly}, !int {transform.readonly}) -> (!int, !int, !int, !int)
  transform.named_sequence private @fuse_block(!op {transform.readonly}, !op {transform.consumed}, !op {transform.readonly}) -> (!op, !op, !op)
  transform.named_sequence private @fuse_strip(!op {transform.consumed}, !op {transform.readonly}) -> !op
  transform.named_sequence private @lower_pack(!op {transform.readonly}) -> !op
  transform.named_sequence private @copy_in_vectors(!op {transform.consumed})
  transform.named_sequence private @sum_in_registers(!op {transform.readonly}, !op {transform.readonly}, !op {transform.readonly})

  // The loops are (m, n, k), and the right operand is k by n.
  transform.named_sequence @matmul(%op: !op {transform.readonly}, %last: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %extents = transform.include @extents failures(propagate) (%op) : (!op) -> !int
    %m, %n, %k = transform.split_handle %extents : (!int) -> (!int, !int, !int)
    %mr, %nr, %nc, %which = transform.include @contraction_sizes failures(propagate) (%op, %m, %n, %k) : (!op, !int, !int, !int) -> (!int, !int, !int, !int)
    transform.annotate %op "contraction" : !op
    %block, %blocks = transform.structured.tile_using_forall %last tile_sizes [0, %nc] : (!op, !int) -> (!op, !op)
    %scope, %kernel, %store = transform.include @fuse_block failures(propagate) (%block, %producers, %blocks) : (!op, !op, !op) -> (!op, !op, !op)
    %strip, %strips = transform.structured.tile_using_for %store tile_sizes [%mr] : (!op, !int) -> (!op, !op)
    %sum = transform.include @fuse_strip failures(propagate) (%kernel, %strips) : (!op, !op) -> !op
    %packed = transform.tune.alternatives<"nr"> selected_region = %which : !int -> !op {
      %p = transform.structured.pack %sum packed_sizes = [0, 8, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 16, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 32, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 64, 0] : (!op) -> !op
      transform.yield %p : !op
    }
    %right = transform.get_producer_of_operand %packed[1] : (!op) -> !op
    %in_panels:3 = transform.structured.pack_transpose %right with_compute_op(%packed) outer_perm = [1, 0] : (!op, !op) -> (!op, !op, !op)
    transform.apply_licm to %strips : !op
    // Copy a row at a time, so that the reads are contiguous.
    %copy = transform.include @lower_pack failures(propagate) (%in_panels#1) : (!op) -> !op
    %line, %lines = transform.structured.tile_using_for %copy tile_sizes [0, 1] : (!op) -> (!op, !op)
    transform.include @copy_in_vectors failures(propagate) (%line) : (!op) -> ()
    %tile, %panels = transform.structured.tile_using_for %in_panels#0 tile_sizes [0, 1] : (!op) -> (!op, !op)
    %step, %depth = transform.structured.tile_using_for %tile tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
    transform.annotate %depth "depth" : !op
    %one, %row = transform.structured.tile_using_for %step tile_sizes [1] : (!op) -> (!op, !op)
    transform.include @sum_in_registers failures(propagate) (%scope, %strips, %row) : (!op, !op, !op) -> ()
    transform.yield
  }

  // The right operand is n by k, as in a dense layer.
  transform.named_sequence @matmul_transposed(%op: !op {transform.readonly}, %last: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %extents = transform.include @extents failures(propagate) (%op) : (!op) -> !int
    %m, %n, %k = transform.split_handle %extents : (!int) -> (!int, !int, !int)
    %mr, %nr, %nc, %which = transform.include @contraction_sizes failures(propagate) (%op, %m, %n, %k) : (!op, !int, !int, !int) -> (!int, !int, !int, !int)
    transform.annotate %op "contraction" : !op
    %block, %blocks = transform.structured.tile_using_forall %last tile_sizes [0, %nc] : (!op, !int) -> (!op, !op)
    %scope, %kernel, %store = transform.include @fuse_block failures(propagate) (%block, %producers, %blocks) : (!op, !op, !op) -> (!op, !op, !op)
    %strip, %strips = transform.structured.tile_using_for %store tile_sizes [%mr] : (!op, !int) -> (!op, !op)
    %sum = transform.include @fuse_strip failures(propagate) (%kernel, %strips) : (!op, !op) -> !op
    %packed = transform.tune.alternatives<"nr"> selected_region = %which : !int -> !op {
      %p = transform.structured.pack %sum packed_sizes = [0, 8, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 16, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 32, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 64, 0] : (!op) -> !op
      transform.yield %p : !op
    }
    transform.apply_licm to %strips : !op
    %tile, %panels = transform.structured.tile_using_for %packed tile_sizes [0, 1] : (!op) -> (!op, !op)
    %step, %depth = transform.structured.tile_using_for %tile tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
    transform.annotate %depth "depth" : !op
    %one, %row = transform.structured.tile_using_for %step tile_sizes [1] : (!op) -> (!op, !op)
    transform.include @sum_in_registers failures(propagate) (%scope, %strips, %row) : (!op, !op, !op) -> ()
    transform.yield
  }

  // The loops are (b, m, n, k).
  transform.named_sequence @batch_matmul(%op: !op {transform.readonly}, %last: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %extents = transform.include @extents failures(propagate) (%op) : (!op) -> !int
    %b, %m, %n, %k = transform.split_handle %extents : (!int) -> (!int, !int, !int, !int)
    %mr, %nr, %nc, %which = transform.include @contraction_sizes failures(propagate) (%op, %m, %n, %k) : (!op, !int, !int, !int) -> (!int, !int, !int, !int)
    transform.annotate %op "contraction" : !op
    %block, %blocks = transform.structured.tile_using_forall %last tile_sizes [1, 0, %nc] : (!op, !int) -> (!op, !op)
    %scope, %kernel, %store = transform.include @fuse_block failures(propagate) (%block, %producers, %blocks) : (!op, !op, !op) -> (!op, !op, !op)
    %strip, %strips = transform.structured.tile_using_for %store tile_sizes [0, %mr] : (!op, !int) -> (!op, !op)
    %sum = transform.include @fuse_strip failures(propagate) (%kernel, %strips) : (!op, !op) -> !op
    %packed = transform.tune.alternatives<"nr"> selected_region = %which : !int -> !op {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 8, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 16, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 32, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 64, 0] : (!op) -> !op
      transform.yield %p : !op
    }
    %right = transform.get_producer_of_operand %packed[1] : (!op) -> !op
    %in_panels:3 = transform.structured.pack_transpose %right with_compute_op(%packed) outer_perm = [0, 2, 1] : (!op, !op) -> (!op, !op, !op)
    transform.apply_licm to %strips : !op
    // Copy a row at a time, so that the reads are contiguous.
    %copy = transform.include @lower_pack failures(propagate) (%in_panels#1) : (!op) -> !op
    %line, %lines = transform.structured.tile_using_for %copy tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
    transform.include @copy_in_vectors failures(propagate) (%line) : (!op) -> ()
    %tile, %panels = transform.structured.tile_using_for %in_panels#0 tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
    %step, %depth = transform.structured.tile_using_for %tile tile_sizes [0, 0, 0, 1] : (!op) -> (!op, !op)
    transform.annotate %depth "depth" : !op
    %one, %row = transform.structured.tile_using_for %step tile_sizes [0, 1] : (!op) -> (!op, !op)
    transform.include @sum_in_registers failures(propagate) (%scope, %strips, %row) : (!op, !op, !op) -> ()
    transform.yield
  }

  // The right operand is b by n by k, as in attention's scores.
  transform.named_sequence @batch_matmul_transposed(%op: !op {transform.readonly}, %last: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %extents = transform.include @extents failures(propagate) (%op) : (!op) -> !int
    %b, %m, %n, %k = transform.split_handle %extents : (!int) -> (!int, !int, !int, !int)
    %mr, %nr, %nc, %which = transform.include @contraction_sizes failures(propagate) (%op, %m, %n, %k) : (!op, !int, !int, !int) -> (!int, !int, !int, !int)
    transform.annotate %op "contraction" : !op
    %block, %blocks = transform.structured.tile_using_forall %last tile_sizes [1, 0, %nc] : (!op, !int) -> (!op, !op)
    %scope, %kernel, %store = transform.include @fuse_block failures(propagate) (%block, %producers, %blocks) : (!op, !op, !op) -> (!op, !op, !op)
    %strip, %strips = transform.structured.tile_using_for %store tile_sizes [0, %mr] : (!op, !int) -> (!op, !op)
    %sum = transform.include @fuse_strip failures(propagate) (%kernel, %strips) : (!op, !op) -> !op
    %packed = transform.tune.alternatives<"nr"> selected_region = %which : !int -> !op {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 8, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 16, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 32, 0] : (!op) -> !op
      transform.yield %p : !op
    }, {
      %p = transform.structured.pack %sum packed_sizes = [0, 0, 64, 0] : (!op) -> !op
      transform.yield %p : !op
    }
    transform.apply_licm to %strips : !op
    %tile, %panels = transform.structured.tile_using_for %packed tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
    %step, %depth = transform.structured.tile_using_for %tile tile_sizes [0, 0, 0, 1] : (!op) -> (!op, !op)
    transform.annotate %depth "depth" : !op
    %one, %row = transform.structured.tile_using_for %step tile_sizes [0, 1] : (!op) -> (!op, !op)
    transform.include @sum_in_registers failures(propagate) (%scope, %strips, %row) : (!op, !op, !op) -> ()
    transform.yield
  }
}
