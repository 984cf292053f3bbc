"""Today's spelling of the ops that older tutorials write differently."""

from __future__ import annotations

_OP = "!transform.any_op"
_FOR = '!transform.op<"scf.for">'
_ONE, _TWO = f": ({_OP}) -> {_OP}", f": ({_OP}) -> ({_OP}, {_OP})"

_EXAMPLES = {
    "apply_registered_pass": f'"canonicalize" with options = {{"top-down" = false}} to %f {_ONE}',
    "get_parent_op": f'%op {{op_name = "scf.for"}} {_ONE}',
    "get_result": f"%op[0] : ({_OP}) -> !transform.any_value",
    "loop.peel": f"%loop : ({_FOR}) -> ({_OP}, {_OP})",
    "print": f'%op {{name = "title"}} : {_OP}',
    "split_handle": f"%ops {_TWO}",
    "debug.emit_remark_at": f'%op, "message" : {_OP}',
    "debug.emit_param_as_remark": "%param : !transform.param<i64>",
    "structured.fuse": f"%op tile_sizes [8] {_TWO}",
    "structured.fuse_into_containing_op": f"%op into %loop : ({_OP}, {_OP}) -> ({_OP}, {_OP})",
    "structured.generalize": f"%op {_ONE}",
    "structured.interchange": f"%op iterator_interchange = [1, 0] {_ONE}",
    "structured.match": f'ops{{["linalg.matmul"]}} in %root {_ONE}',
    "structured.pad": "%op pad_to_multiple_of [8] {padding_dimensions = [0]} "
    f": ({_OP}) -> ({_OP}, {_OP}, {_OP})",
    "structured.promote": f"%op {{operands_to_promote = [0]}} {_ONE}",
    "structured.scalarize": f"%op {_ONE}",
    "structured.specialize": f"%op {_ONE}",
    "structured.split": f"%op after 8 {{dimension = 0}} : {_OP}",
    "structured.tile_using_for": f"%op tile_sizes [8] {_TWO}",
    "structured.tile_using_forall": f"%op tile_sizes [8] {_TWO}",
    "structured.vectorize": f"%op vector_sizes [4, 8] : {_OP}",
}
_REMARKS = {
    "loop.peel": f"`transform.cast %loop : {_OP} to {_FOR}` gives such a handle",
    "structured.split": "its one result holds both parts, which `transform.split_handle` separates",
    "structured.vectorize": "for a whole function, use vectorize_children_and_apply_patterns",
    "structured.tile_using_for": "an order of loops follows the sizes, as `interchange = [1, 0]`",
}
_RENAMED = {
    "get_closest_isolated_parent": ("get_parent_op", "with {isolated_from_above}"),
    "loop.get_parent_for": ("get_parent_op", ""),
    "split_handles": ("split_handle", ""),
    "structured.hoist_redundant_tensor_subsets": ("loop.hoist_loop_invariant_subsets", "on a loop"),
    "structured.masked_vectorize": ("structured.vectorize", ""),
    "structured.tile": ("structured.tile_using_for", ""),
    "structured.tile_reduction_using_foreach_thread": (
        "structured.tile_reduction_using_forall",
        "",
    ),
    "structured.tile_reduction_using_scf": ("structured.tile_reduction_using_for", ""),
    "structured.tile_to_forall_op": ("structured.tile_using_forall", "and gives the loop last"),
    "structured.tile_to_foreach_thread_op": (
        "structured.tile_using_forall",
        "and gives the loop last",
    ),
    "structured.tile_to_scf_for": ("structured.tile_using_for", ""),
    "test_print_number_of_associated_payload_ir_ops": ("num_associations", "which gives a param"),
    "test_print_param": ("debug.emit_param_as_remark", ""),
    "test_print_remark_at_operand": ("debug.emit_remark_at", ""),
    "test_print_remark_at_operand_value": ("debug.emit_remark_at", ""),
}


def advice_on_syntax(name: str) -> str | None:
    """The help for an op that exists, but is not written as it must be."""
    example, remark = (each.get(name.removeprefix("transform.")) for each in (_EXAMPLES, _REMARKS))
    return example and f"it is written `{name} {example}`{f'; {remark}' if remark else ''}"


def advice_on_name(name: str) -> str | None:
    """The help for an op that no longer has this name."""
    if (found := _RENAMED.get(name.removeprefix("transform."))) is None:
        return None
    today, remark = f"transform.{found[0]}", found[1] and f", {found[1]}"
    syntax = advice_on_syntax(today)
    return f"today it is '{today}'{remark}{f': {syntax}' if syntax else ''}"
