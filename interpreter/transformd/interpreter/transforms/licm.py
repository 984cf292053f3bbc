"""Loop-invariant code motion."""

from __future__ import annotations

from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.analysis.traps import is_risky_remainder
from transformd.ir.core import Operation
from transformd.ir.core.traits import Terminator
from transformd.ir.dialects import scf
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.rewrite import Point, Rewriter


def is_loop(op: Operation) -> bool:
    return LoopLike.of(op) is not None


def hoist_loop_invariants(rewriter: Rewriter, loop: Operation) -> int:
    """Moves in front of `loop` the pure ops that use nothing from it. Returns how many moved."""
    moved = 0
    for region in loop.regions:
        for op in region.entry:
            if _is_invariant(op) and not op.effects() and _may_run_early(op, loop):
                rewriter.move(op, Point.before(loop))
                moved += 1
    return moved


def hoist_all_loop_invariants(rewriter: Rewriter, root: Operation) -> None:
    """Inner loops go first, so that an op can rise through a whole nest."""
    for op in root.walk():
        if op.block and is_loop(op):
            hoist_loop_invariants(rewriter, op)


def _may_run_early(op: Operation, loop: Operation) -> bool:
    if not op.is_speculatable():
        return False
    return not is_risky_remainder(op) or (
        isinstance(loop, scf.CountedLoop) and all(trip_counts(loop))
    )


def _is_invariant(op: Operation) -> bool:
    """What `op` takes from its loop can only come from its own block."""
    return Terminator not in op.traits and not any(
        value.block is op.block for inner in op.walk() for value in inner.operands
    )
