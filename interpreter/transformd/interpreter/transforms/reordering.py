"""States what tiling and its kin need of the order of a structured op's iterations.

Most ops work on tensors and only accumulate, so they need nothing, and load no analysis.
"""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from typing import TYPE_CHECKING

from transformd.interpreter.legality.judge import holds, judge_of, require
from transformd.ir.core import DYNAMIC, Operation
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Rewriter

if TYPE_CHECKING:
    from transformd.interpreter.analysis.linear_forms import Form
    from transformd.interpreter.analysis.value_bounds import BoundsReader
    from transformd.interpreter.legality.iteration_order import Key, Point, Regrouping


def _is_orderless(op: linalg.Structured) -> bool:
    if not op.results:
        return False
    if op.body.is_implied:
        return True
    return not op.effects() and all(map.is_permutation for map in op.maps[op.num_inputs :])


def require_order(
    rewriter: Rewriter, op: Operation, key: Key, *, is_concurrent: bool = False
) -> None:
    """For a step that runs the iterations in the order of their keys, or each key in a thread."""
    if isinstance(op, linalg.Softmax) and not op.results:
        from transformd.interpreter.legality.iteration_order import TilesApart

        require(rewriter, TilesApart(op, key))
    if not isinstance(op, linalg.Structured):
        return
    if DYNAMIC in op.static_loop_ranges:
        judge_of(rewriter).facts.remember_sizes(op)
    if is_concurrent or not _is_orderless(op):
        from transformd.interpreter.legality.iteration_order import Reorderable, Reordering

        require(rewriter, Reorderable(op, Reordering(key, is_concurrent)))
        if not (op.body.is_implied or is_concurrent):
            _allow_wrapping_if_reordered(rewriter, op, key)


def _allow_wrapping_if_reordered(rewriter: Rewriter, op: linalg.Structured, key: Key) -> None:
    from transformd.interpreter.legality.iteration_order import KeepsOrder, Reordering
    from transformd.interpreter.transforms.overflow_flags import allow_wrapping, flagged_updates

    for number in op.init_positions():
        running = op.payload.arguments[number]
        if flagged_updates(running) and not holds(
            rewriter, KeepsOrder(op, Reordering(key), number)
        ):
            allow_wrapping(rewriter, running)


def require_permutable(rewriter: Rewriter, op: linalg.Structured, order: Sequence[int]) -> None:
    if list(order) != sorted(order):
        require_order(rewriter, op, by_tiles(dict.fromkeys(order, 1)))


def is_permutable(rewriter: Rewriter, op: linalg.Structured, order: Sequence[int]) -> bool:
    if list(order) == sorted(order) or _is_orderless(op):
        return True
    from transformd.interpreter.legality.iteration_order import Reorderable, Reordering

    return holds(rewriter, Reorderable(op, Reordering(by_tiles(dict.fromkeys(order, 1)))))


def require_independent(rewriter: Rewriter, op: linalg.Structured, how: Regrouping) -> None:
    """For a step that sees to the reductions itself."""
    if not op.results or (not op.body.is_implied and op.effects()):
        from transformd.interpreter.legality.iteration_order import REGROUPINGS, Reorderable

        require(rewriter, Reorderable(op, REGROUPINGS[how], of_inits=False))


def by_tiles(
    sizes: Mapping[int, OpFoldResult], scalable: Container[int] = (), *, counts: bool = False
) -> Key:
    """The number of the tile along each loop of `sizes`, which may be `counts` of tiles instead."""

    def key(reader: BoundsReader, extents: Point, point: Point) -> list[Form]:
        found = []
        for loop, size in sizes.items():
            step = reader.form(size)
            if counts:
                step = reader.combine("ceildiv", extents[loop], step)
            if loop in scalable:
                step = reader.combine("*", step, reader.vscale())
            is_whole = step == extents[loop]
            found.append(
                reader.form(0) if is_whole else reader.combine("floordiv", point[loop], step)
            )
        return found

    return key
