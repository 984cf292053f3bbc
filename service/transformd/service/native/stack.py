"""Gives a stack buffer in a loop one place for all iterations.

In MLIR it ends with its iteration. LLVM keeps it until the function returns, so a long loop would
overflow the stack.
"""

from __future__ import annotations

from transformd.interpreter.analysis.buffer_flow import names_of
from transformd.interpreter.analysis.stack_frames import is_on_cycle
from transformd.ir.core import Operation
from transformd.ir.core.traits import Isolated
from transformd.ir.dialects import memref, scf
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.rewrite import Point, Rewriter


def repeated(root: Operation, *, is_sequential: bool) -> list[tuple[memref.Alloca, Operation]]:
    """Each buffer of static size in a loop, and the op in front of which it would be made once.

    An `scf.forall` counts as sequential: one that gets threads has become a function by then. So
    does any other parallel loop, if `is_sequential`.
    """
    return [
        (op, place)
        for op in root.walk()
        if isinstance(op, memref.Alloca) and not op.operands
        if (place := _ahead_of_loops(op, is_sequential))
        if all(name.op for name in names_of(op.memref))  # or a loop may carry it
    ]


def _ahead_of_loops(op: Operation, is_sequential: bool) -> Operation | None:
    place = None
    while (block := op.block) and block.region and (outer := op.parent):
        if is_on_cycle(block):
            place = block.region.entry.first
        loop = LoopLike.of(outer)
        may_overlap = loop and loop.is_parallel and not isinstance(outer, scf.Forall)
        if Isolated in outer.traits or (may_overlap and not is_sequential):
            break
        op, place = outer, outer if loop else place
    return place


def hoist(root: Operation, *, is_sequential: bool) -> None:
    b = Rewriter()
    for op, place in repeated(root, is_sequential=is_sequential):
        b.move(op, Point.before(place))
