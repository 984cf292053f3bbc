// What matmuls and convolutions share. Both sum products into an output of rows by columns:
//
//   for each block of `nc` columns, in parallel
//     copy the block's right operand into panels of `nr` columns, where L2 keeps it
//     for each strip of rows
//       for each panel: sum a tile of `mr` by `nr` in registers, over the whole depth
//       run the elementwise neighbours on the strip, while L1 has it
!op = !transform.any_op
!pack = !transform.op<"linalg.pack">
!unpack = !transform.op<"linalg.unpack">
!int = !transform.param<i64>

module attributes {transform.with_named_sequence} {
  // Defined in common.mlir.
  transform.named_sequence private @element_bits(!op {transform.readonly}) -> !int
  transform.named_sequence private @peel(!op {transform.readonly})
  transform.named_sequence private @tidy(!op {transform.readonly})

  // Gives `mr`, `nr`, `nc`, and which of 8, 16, 32 and 64 `nr` is.
  transform.named_sequence @contraction_sizes(%op: !op {transform.readonly}, %height: !int {transform.readonly}, %width: !int {transform.readonly}, %depth: !int {transform.readonly}) -> (!int, !int, !int, !int) {
    %rows = transform.tune.knob<"rows"> = 6 from options = [4, 6, 8, 12] -> !int
    %vectors = transform.tune.knob<"vectors"> = 2 from options = [1, 2, 4] -> !int
    // In a block. With 0, their number follows from the size of L2.
    %panels = transform.tune.knob<"panels"> = 0 from options = [0, 8, 16, 4, 32, 2, 1] -> !int
    %vector_bits = transform.dlti.query ["CPU", "vector_width_in_bits"] at %op : (!op) -> !int
    %l2 = transform.dlti.query ["CPU", "cache", "L2", "size_in_bytes"] at %op : (!op) -> !int
    %cores = transform.dlti.query ["CPU", "cores"] at %op : (!op) -> !int
    %bits = transform.include @element_bits failures(propagate) (%op) : (!op) -> !int

    %mr, %nr, %which = transform.smt.constrain_params(%rows, %vectors, %vector_bits, %bits, %height) : (!int, !int, !int, !int, !int) -> (!int, !int, !int) {
    ^bb0(%r: !smt.int, %v: !smt.int, %w: !smt.int, %b: !smt.int, %h: !smt.int):
      %c0 = smt.int.constant 0
      %c1 = smt.int.constant 1
      %c2 = smt.int.constant 2
      %c3 = smt.int.constant 3
      %c8 = smt.int.constant 8
      %c16 = smt.int.constant 16
      %c32 = smt.int.constant 32
      %c64 = smt.int.constant 64
      %c256 = smt.int.constant 256
      // AVX has 16 registers; AVX-512 and NEON have 32. They hold the accumulators, a row of the
      // panel and an element of the left operand. With under 8 accumulators the FMA units wait.
      %is_avx = smt.eq %w, %c256 : !smt.int
      %registers = smt.ite %is_avx, %c16, %c32 : !smt.int
      %accumulators = smt.int.mul %r, %v
      %needed = smt.int.add %accumulators, %v, %c1
      %fits = smt.int.cmp le %needed, %registers
      smt.assert %fits
      %is_busy = smt.int.cmp ge %accumulators, %c8
      smt.assert %is_busy
      // Even out the strips, so that 7 rows become 4 + 3 and not 6 + 1.
      %last = smt.int.sub %h, %c1
      %full = smt.int.div %last, %r
      %strips = smt.int.add %full, %c1
      %share = smt.int.div %last, %strips
      %even = smt.int.add %share, %c1
      %row_bits = smt.int.mul %v, %w
      %lanes = smt.int.div %row_bits, %b
      %is8 = smt.int.cmp le %lanes, %c8
      %is16 = smt.int.cmp le %lanes, %c16
      %is32 = smt.int.cmp le %lanes, %c32
      %n32 = smt.ite %is32, %c32, %c64 : !smt.int
      %n16 = smt.ite %is16, %c16, %n32 : !smt.int
      %n = smt.ite %is8, %c8, %n16 : !smt.int
      %i32 = smt.ite %is32, %c2, %c3 : !smt.int
      %i16 = smt.ite %is16, %c1, %i32 : !smt.int
      %i = smt.ite %is8, %c0, %i16 : !smt.int
      smt.yield %even, %n, %i : !smt.int, !smt.int, !smt.int
    }

    // As many panels as half of L2 holds, in blocks of one size, as many for each core.
    %nc = transform.smt.constrain_params(%nr, %height, %width, %depth, %bits, %l2, %panels, %cores) : (!int, !int, !int, !int, !int, !int, !int, !int) -> !int {
    ^bb0(%n: !smt.int, %h: !smt.int, %w: !smt.int, %d: !smt.int, %b: !smt.int, %cache: !smt.int, %asked: !smt.int, %threads: !smt.int):
      %c0 = smt.int.constant 0
      %c1 = smt.int.constant 1
      %c2 = smt.int.constant 2
      %c4 = smt.int.constant 4
      %c8 = smt.int.constant 8
      %c256 = smt.int.constant 256
      %room = smt.int.mul %cache, %c4
      %panel = smt.int.mul %n, %d, %b
      %held = smt.int.div %room, %panel
      // Each block reads the whole left operand again, so a tall one gets 8 panels at least.
      %is_tall = smt.int.cmp ge %h, %c256
      %least = smt.ite %is_tall, %c8, %c1 : !smt.int
      %is_enough = smt.int.cmp ge %held, %least
      %wanted = smt.ite %is_enough, %held, %least : !smt.int
      // Rounded down to 1, 2, 4 or a multiple of 8, it divides most round widths.
      %is_many = smt.int.cmp ge %wanted, %c8
      %is_several = smt.int.cmp ge %wanted, %c4
      %is_pair = smt.int.cmp ge %wanted, %c2
      %unit2 = smt.ite %is_pair, %c2, %c1 : !smt.int
      %unit4 = smt.ite %is_several, %c4, %unit2 : !smt.int
      %unit = smt.ite %is_many, %c8, %unit4 : !smt.int
      %over = smt.int.mod %wanted, %unit
      %derived = smt.int.sub %wanted, %over
      %is_open = smt.eq %asked, %c0 : !smt.int
      %most = smt.ite %is_open, %derived, %asked : !smt.int
      %last_column = smt.int.sub %w, %c1
      %last_panel = smt.int.div %last_column, %n
      %round = smt.int.mul %most, %threads
      %full_rounds = smt.int.div %last_panel, %round
      %rounds = smt.int.add %full_rounds, %c1
      %blocks = smt.int.mul %rounds, %threads
      %share = smt.int.div %last_panel, %blocks
      %even = smt.int.add %share, %c1
      %columns = smt.int.mul %even, %n
      smt.yield %columns : !smt.int
    }
    transform.yield %mr, %nr, %nc, %which : !int, !int, !int, !int
  }

  // Fuses the kernel into the loop over blocks, and ends it with a copy into the output. Fused into
  // the tiles of that copy, every op works in place on its strip, and the copy folds away.
  transform.named_sequence @fuse_block(%block: !op {transform.readonly}, %producers: !op {transform.consumed}, %blocks: !op {transform.readonly}) -> (!op, !op, !op) {
    %fused, %scope = transform.structured.fuse_into_containing_op %producers into %blocks : (!op, !op) -> (!op, !op)
    %insertion = transform.get_consumers_of_result %block[0] : (!op) -> !op
    %store = transform.structured.insert_slice_to_copy %insertion : (!op) -> !op
    %kernel = transform.merge_handles %block, %fused : !op
    transform.apply_cse to %scope : !op
    transform.yield %scope, %kernel, %store : !op, !op, !op
  }

  // Gives the contraction's tile. Fusing also copies an op for a `tensor.dim` of its result, so
  // those copies go first.
  transform.named_sequence @fuse_strip(%kernel: !op {transform.consumed}, %strips: !op {transform.readonly}) -> !op {
    %fused, %loop = transform.structured.fuse_into_containing_op %kernel into %strips : (!op, !op) -> (!op, !op)
    transform.apply_patterns to %loop {
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } : !op
    %sum = transform.structured.match attributes {contraction} in %loop : (!op) -> !op
    transform.yield %sum : !op
  }

  // `%row` is the loop over a tile's rows, around one step of the sum. `%tiles` is the loop whose
  // last tile may have fewer rows. A loop marked `depth` may be unrolled.
  transform.named_sequence @sum_in_registers(%scope: !op {transform.readonly}, %tiles: !op {transform.readonly}, %row: !op {transform.readonly}) {
    transform.apply_patterns to %row {
      transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
    } : !op
    transform.apply_patterns to %row {
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
    } : !op
    %step = transform.structured.match ops{["linalg.generic"]} in %row : (!op) -> !op
    transform.structured.vectorize %step : !op
    // The `contract` flag lets LLVM make one FMA of the product and the sum.
    %arithmetic = transform.structured.match ops{["arith.mulf", "arith.addf"]} in %row : (!op) -> !op
    %none_for_integers = transform.num_associations %arithmetic : (!op) -> !int
    %contract = transform.param.constant #arith.fastmath<contract> -> !transform.any_param
    transform.annotate %arithmetic "fastmath" = %contract : !op, !transform.any_param
    transform.annotate %row "rows" : !op

    transform.include @peel failures(propagate) (%tiles) : (!op) -> ()
    transform.include @tidy failures(propagate) (%scope) : (!op) -> ()
    // Three halvings unroll up to 15 rows. They cannot move to a sequence of their own: mlir-opt
    // would not invalidate `%row` from there, and would later read the erased loop.
    %thrice = transform.merge_handles %contract, %contract, %contract : !transform.any_param
    transform.foreach %thrice : !transform.any_param {
    ^bb0(%unused: !transform.any_param):
      %rolled = transform.structured.match ops{["scf.for"]} attributes {rows} in %scope : (!op) -> !op
      %none_once_unrolled = transform.num_associations %rolled : (!op) -> !int
      transform.loop.unroll %rolled {factor = 2} : !op
    }

    %packs = transform.structured.match ops{["linalg.pack"]} in %scope : (!op) -> !pack
    %maybe_none = transform.num_associations %packs : (!pack) -> !int
    %packed:3 = transform.structured.lower_pack %packs : (!pack) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %unpacks = transform.structured.match ops{["linalg.unpack"]} in %scope : (!op) -> !unpack
    %maybe_folded = transform.num_associations %unpacks : (!unpack) -> !int
    %unpacked:4 = transform.structured.lower_unpack %unpacks : (!unpack) -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)

    // As a generic, the copy that ends an unpack folds away.
    %copies = transform.structured.match ops{["linalg.copy"]} in %scope : (!op) -> !op
    %maybe_no_copy = transform.num_associations %copies : (!op) -> !int
    %identities = transform.structured.generalize %copies : (!op) -> !op

    transform.apply_patterns to %scope {
      transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
      transform.apply_patterns.canonicalization
    } {apply_cse} : !op
    // Inner loops come first, so the accumulators move out of every loop of the sum.
    %loops = transform.structured.match ops{["scf.for"]} in %scope : (!op) -> !op
    transform.foreach %loops : !op {
    ^bb0(%loop: !op):
      transform.apply_licm to %loop : !op
      transform.loop.hoist_loop_invariant_subsets %loop : !op
    }
    transform.tune.alternatives<"unroll"> selected_region = 1 {
    }, {
      // By four, or fully where the sum has fewer steps.
      %twice = transform.merge_handles %contract, %contract : !transform.any_param
      transform.foreach %twice : !transform.any_param {
      ^bb0(%unused: !transform.any_param):
        %sums = transform.structured.match ops{["scf.for"]} attributes {depth} in %scope : (!op) -> !op
        %none_once_unrolled = transform.num_associations %sums : (!op) -> !int
        transform.loop.unroll %sums {factor = 2} : !op
      }
    }
    transform.include @tidy failures(propagate) (%scope) : (!op) -> ()
    transform.yield
  }

  // Lowers a `linalg.pack`, and gives the transpose that does its copying.
  transform.named_sequence @lower_pack(%op: !op {transform.readonly}) -> !op {
    %pack = transform.cast %op : !op to !pack
    %parts:3 = transform.structured.lower_pack %pack : (!pack) -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %copy = transform.cast %parts#2 : !transform.op<"linalg.transpose"> to !op
    transform.yield %copy : !op
  }

  // `%line` copies one row into every panel. Left to LLVM, it would go an element at a time.
  // The panels are its first loop, or its second behind a batch.
  transform.named_sequence @copy_in_vectors(%line: !op {transform.consumed}) {
    %piece, %loops:2 = transform.structured.tile_using_for %line tile_sizes [1, 1] : (!op) -> (!op, !op, !op)
    transform.structured.vectorize %piece : !op
    transform.yield
  }
}
