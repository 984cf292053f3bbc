"""Loop-invariant code motion."""

from __future__ import annotations

from transformd.ir.core import Operation
from transformd.ir.core.traits import Terminator
from transformd.ir.rewrite import Point, Rewriter

_LOOPS = frozenset(
    {"affine.for", "affine.parallel", "scf.for", "scf.forall", "scf.parallel", "scf.while"}
)


def is_loop(op: Operation) -> bool:
    return op.name in _LOOPS


def hoist_loop_invariants(rewriter: Rewriter, loop: Operation) -> int:
    """Moves in front of `loop` the pure ops that use nothing from it. Returns how many moved."""
    moved = 0
    for region in loop.regions:
        for op in region.entry:
            if _is_invariant(op) and not op.effects() and op.is_speculatable():
                rewriter.move(op, Point.before(loop))
                moved += 1
    return moved


def hoist_all_loop_invariants(rewriter: Rewriter, root: Operation) -> None:
    """Inner loops go first, so that an op can rise through a whole nest."""
    for op in root.walk():
        if op.block and is_loop(op):
            hoist_loop_invariants(rewriter, op)


def _is_invariant(op: Operation) -> bool:
    """What `op` takes from its loop can only come from its own block."""
    return Terminator not in op.traits and not any(
        value.block is op.block for inner in op.walk() for value in inner.operands
    )
