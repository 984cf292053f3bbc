"""Loop-invariant code motion."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.legality.judge import holds
from transformd.ir.core import Operation, Region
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
            is_movable = _is_invariant(op) and not op.effects() and op.is_speculatable()
            if is_movable and may_run_early(rewriter, [op], region):
                rewriter.move(op, Point.before(loop))
                moved += 1
    return moved


def hoist_all_loop_invariants(rewriter: Rewriter, root: Operation) -> None:
    """Inner loops go first, so that an op can rise through a whole nest."""
    for op in root.walk():
        if op.block and is_loop(op):
            hoist_loop_invariants(rewriter, op)


def may_run_early(rewriter: Rewriter, ops: Sequence[Operation], region: Region) -> bool:
    """Whether ops of a loop's region may run once in front of it, though it may never run."""
    loop = region.op
    if isinstance(loop, scf.CountedLoop) and all(trip_counts(loop)):
        return True
    from transformd.interpreter.legality.speculation import Speculatable, may_trap

    stays = f"the '{ops[0].name}' at {ops[0].location.position} stays in its loop"
    return not any(map(may_trap, ops)) or holds(rewriter, Speculatable(ops, region), stays)


def _is_invariant(op: Operation) -> bool:
    """What `op` takes from its loop can only come from its own block."""
    return Terminator not in op.traits and not any(
        value.block is op.block for inner in op.walk() for value in inner.operands
    )
