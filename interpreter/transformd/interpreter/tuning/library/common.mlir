// What the other schedules share.
!op = !transform.any_op
!for = !transform.op<"scf.for">
!int = !transform.param<i64>

module attributes {transform.with_named_sequence} {
  // The extents of `%op`'s loops, outermost first.
  transform.named_sequence @extents(%op: !op {transform.readonly}) -> !int {
    %extents = transform.match.structured %op : (!op) -> !int {
    ^bb0(%it: !op):
      %all = transform.match.structured.dim %it[all] : (!op) -> !int
      transform.match.structured.yield %all : !int
    }
    transform.yield %extents : !int
  }

  transform.named_sequence @element_bits(%op: !op {transform.readonly}) -> !int {
    %result = transform.get_result %op[0] : (!op) -> !transform.any_value
    %bits = transform.match.structured.elemental_bitwidth %result : (!transform.any_value) -> !int
    transform.yield %bits : !int
  }

  // Moves a last, shorter tile out of its loop, so that every size is static. Where there is none,
  // peeling fails and does no harm.
  transform.named_sequence @peel(%loop: !op {transform.readonly}) {
    transform.sequence %loop : !op failures(suppress) {
    ^bb0(%each: !op):
      %for = transform.cast %each : !op to !for
      %whole, %rest = transform.loop.peel %for : (!for) -> (!op, !op)
    }
    transform.yield
  }

  transform.named_sequence @tidy(%scope: !op {transform.readonly}) {
    transform.apply_patterns to %scope {
      transform.apply_patterns.canonicalization
      transform.apply_patterns.tensor.fold_tensor_empty
    } {apply_cse} : !op
    transform.yield
  }
}
