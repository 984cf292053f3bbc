"""How values pass into and out of regions, and the checks that both ends agree."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import Operation, Value
from transformd.ir.core.traits import Pure, Terminator
from transformd.ir.define import Op, has_parent, operands_of
from transformd.ir.define.constraints import AnyType
from transformd.ir.dialects.region_flow import check_edge

_YIELD_PARENTS = has_parent(
    "scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"
)


class Yield(Op, name="scf.yield", traits=(Pure, Terminator, _YIELD_PARENTS)):
    """Leaves a region with values for the op around it."""

    values = operands_of(AnyType)
    syntax = "attributes [values ':' type(values)]"


def check_exits(op: Operation) -> None:
    """Each `scf.yield` directly inside `op` gives the results of `op`."""
    for region in op.regions:
        for block in region.blocks:
            if isinstance(block.last, Yield):
                check_edge(op, block.last, block.last.operands, None, op.results)


def check_carried(
    loop: Operation,
    arguments: Sequence[Value],
    inits: Sequence[Value],
    yielded: Sequence[Value] | None = None,
    results: Sequence[Value] | None = None,
) -> None:
    """A loop-carried value has one type wherever it shows."""
    pairs = [
        ("init", inits, "region iter_arg", arguments),
        ("region iter_arg", arguments, "yielded value", yielded),
        ("region iter_arg", arguments, "loop result", results),
    ]
    for one, ones, other, others in pairs:
        if others is not None and len(ones) != len(others):
            raise loop.error(
                f"different number of {one}s and {other}s: {len(ones)} != {len(others)}"
            )
    for one, ones, other, others in pairs:
        for index, (left, right) in enumerate(zip(ones, others or (), strict=False)):
            if left.type is not right.type:
                raise loop.error(
                    f"{index}-th {one} and {index}-th {other} have different type: "
                    f"'{left.type}' != '{right.type}'"
                )
