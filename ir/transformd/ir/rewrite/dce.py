"""Removes what cannot affect the result."""

from __future__ import annotations

from transformd.ir.core import Operation, Region, UnknownOp
from transformd.ir.core.dominance import reverse_postorder
from transformd.ir.core.traits import ALLOCATES, READS, Pure, Terminator
from transformd.ir.rewrite.rewriter import Rewriter

_HARMLESS = READS | ALLOCATES


def is_removable(op: Operation) -> bool:
    """Whether `op` could go once its results are unused."""
    if Terminator in op.traits or isinstance(op, UnknownOp):
        return False
    return Pure in op.traits or op.effects() <= _HARMLESS


def is_dead(op: Operation) -> bool:
    return not op.is_used and is_removable(op)


def eliminate_dead_code(rewriter: Rewriter, root: Operation) -> None:
    """Erases the dead ops inside `root`, and those that die with them."""
    pending = root.walk()[:-1]
    inside = set(pending)
    while pending:
        op = pending.pop()
        if op.block and is_dead(op):
            used = [value.op for each in op.walk() for value in each.operands]
            rewriter.erase(op)
            pending += [each for each in used if each in inside]


def erase_unreachable_blocks(rewriter: Rewriter, region: Region) -> bool:
    reachable = set(reverse_postorder(region))
    unreachable = [block for block in region.blocks if block not in reachable]
    for block in unreachable:
        rewriter.erase_block(block)
    return bool(unreachable)
