// Tiles that fill a share of the L1 cache.
!op = !transform.any_op
!int = !transform.param<i64>

module attributes {transform.with_named_sequence} {
  // Defined in common.mlir.
  transform.named_sequence private @element_bits(!op {transform.readonly}) -> !int

  transform.named_sequence @elements_in_l1(%op: !op {transform.readonly}) -> !int {
    %percent = transform.tune.knob<"l1_percent"> = 25 from options = [25, 100, 400] -> !int
    %l1 = transform.dlti.query ["CPU", "cache", "L1", "size_in_bytes"] at %op : (!op) -> !int
    %bits = transform.include @element_bits failures(propagate) (%op) : (!op) -> !int
    %count = transform.smt.constrain_params(%percent, %l1, %bits) : (!int, !int, !int) -> !int {
    ^bb0(%p: !smt.int, %cache: !smt.int, %b: !smt.int):
      %c8 = smt.int.constant 8
      %c100 = smt.int.constant 100
      %room = smt.int.mul %cache, %c8, %p
      %each = smt.int.mul %b, %c100
      %held = smt.int.div %room, %each
      smt.yield %held : !smt.int
    }
    transform.yield %count : !int
  }

  // As much of `%extent` as `%room` holds, and how many times that fits.
  transform.named_sequence @fit(%extent: !int {transform.readonly}, %room: !int {transform.readonly}) -> (!int, !int) {
    %size, %times = transform.smt.constrain_params(%extent, %room) : (!int, !int) -> (!int, !int) {
    ^bb0(%n: !smt.int, %most: !smt.int):
      %fits = smt.int.cmp le %n, %most
      %taken = smt.ite %fits, %n, %most : !smt.int
      %left = smt.int.div %most, %taken
      smt.yield %taken, %left : !smt.int, !smt.int
    }
    transform.yield %size, %times : !int, !int
  }
}
