// A chain of elementwise ops, fused a tile at a time so that what passes between them stays in L1.
// LLVM vectorizes the innermost loop of each. `%op` is the last op of the chain, and
// `%producers` are the others.
!op = !transform.any_op
!int = !transform.param<i64>

module attributes {transform.with_named_sequence} {
  // Defined in common.mlir.
  transform.named_sequence private @tidy(!op {transform.readonly})
  // Defined in l1.mlir.
  transform.named_sequence private @elements_in_l1(!op {transform.readonly}) -> !int
  transform.named_sequence private @fit(!int {transform.readonly}, !int {transform.readonly}) -> (!int, !int)

  transform.named_sequence @elementwise(%op: !op {transform.consumed}, %producers: !op {transform.consumed}) {
    %sizes = transform.include @elementwise_tile failures(suppress) (%op) : (!op) -> !int
    %tile, %tiles = transform.structured.tile_using_forall %op tile_sizes *(%sizes) : (!op, !int) -> (!op, !op)
    %fused, %scope = transform.structured.fuse_into_containing_op %producers into %tiles : (!op, !op) -> (!op, !op)
    transform.include @tidy failures(propagate) (%scope) : (!op) -> ()
    transform.yield
  }

  // Fills a share of L1, from the innermost loop outwards, for up to six loops. For a loop that
  // `%op` does not have, the match fails and its size stays empty.
  transform.named_sequence @elementwise_tile(%op: !op {transform.readonly}) -> !int {
    // Few columns make a square tile, which suits a transpose.
    %columns = transform.tune.knob<"columns"> = 65536 from options = [16, 64, 65536] -> !int
    %room = transform.include @elements_in_l1 failures(propagate) (%op) : (!op) -> !int
    %n1 = transform.match.structured %op : (!op) -> !int {
    ^bb0(%it: !op):
      %n = transform.match.structured.dim %it[-1] : (!op) -> !int
      transform.match.structured.yield %n : !int
    }
    %width, %unused = transform.include @fit failures(propagate) (%n1, %columns) : (!int, !int) -> (!int, !int)
    %t1, %room1 = transform.include @fit failures(propagate) (%width, %room) : (!int, !int) -> (!int, !int)
    %n2 = transform.match.structured %op : (!op) -> !int {
    ^bb0(%it: !op):
      %n = transform.match.structured.dim %it[-2] : (!op) -> !int
      transform.match.structured.yield %n : !int
    }
    %t2, %room2 = transform.include @fit failures(propagate) (%n2, %room1) : (!int, !int) -> (!int, !int)
    %n3 = transform.match.structured %op : (!op) -> !int {
    ^bb0(%it: !op):
      %n = transform.match.structured.dim %it[-3] : (!op) -> !int
      transform.match.structured.yield %n : !int
    }
    %t3, %room3 = transform.include @fit failures(propagate) (%n3, %room2) : (!int, !int) -> (!int, !int)
    %n4 = transform.match.structured %op : (!op) -> !int {
    ^bb0(%it: !op):
      %n = transform.match.structured.dim %it[-4] : (!op) -> !int
      transform.match.structured.yield %n : !int
    }
    %t4, %room4 = transform.include @fit failures(propagate) (%n4, %room3) : (!int, !int) -> (!int, !int)
    %n5 = transform.match.structured %op : (!op) -> !int {
    ^bb0(%it: !op):
      %n = transform.match.structured.dim %it[-5] : (!op) -> !int
      transform.match.structured.yield %n : !int
    }
    %t5, %room5 = transform.include @fit failures(propagate) (%n5, %room4) : (!int, !int) -> (!int, !int)
    %n6 = transform.match.structured %op : (!op) -> !int {
    ^bb0(%it: !op):
      %n = transform.match.structured.dim %it[-6] : (!op) -> !int
      transform.match.structured.yield %n : !int
    }
    %t6, %room6 = transform.include @fit failures(propagate) (%n6, %room5) : (!int, !int) -> (!int, !int)
    %sizes = transform.merge_handles %t6, %t5, %t4, %t3, %t2, %t1 : !int
    transform.yield %sizes : !int
  }
}
