"""Gives a stack buffer in a loop one place for all iterations.

In MLIR it ends with its iteration. LLVM keeps it until the function returns, so a long loop would
overflow the stack.
"""

from __future__ import annotations

from transformd.interpreter.analysis.buffer_flow import names_of
from transformd.ir.core import Operation
from transformd.ir.core.traits import Isolated
from transformd.ir.dialects import memref, scf
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.rewrite import Point, Rewriter


def repeated(root: Operation, *, is_sequential: bool) -> list[tuple[memref.Alloca, Operation]]:
    """Each buffer of static size in a loop, and the outermost loop that it may leave.

    An `scf.forall` counts as sequential: one that gets threads has become a function by then. So
    does any other parallel loop, if `is_sequential`.
    """
    found = []
    for op in root.walk():
        if not isinstance(op, memref.Alloca) or op.operands:
            continue
        outermost = None
        for outer in op.ancestors():
            loop = LoopLike.of(outer)
            may_overlap = loop and loop.is_parallel and not isinstance(outer, scf.Forall)
            if Isolated in outer.traits or (may_overlap and not is_sequential):
                break
            outermost = outer if loop else outermost
        if outermost and all(name.op for name in names_of(op.memref)):  # or a loop carries it
            found.append((op, outermost))
    return found


def hoist(root: Operation, *, is_sequential: bool) -> None:
    b = Rewriter()
    for op, loop in repeated(root, is_sequential=is_sequential):
        b.move(op, Point.before(loop))
