"""When the stack that a `memref.alloca` takes is given back.

A loop is an allocation scope in name only: once it is lowered, its iterations give nothing back.
"""

from __future__ import annotations

from transformd.ir.core import Block, Operation
from transformd.ir.core.traits import AllocationScope, Isolated
from transformd.ir.dialects import memref
from transformd.ir.interfaces.loop_like import LoopLike


def is_frame(op: Operation) -> bool:
    """Whether it gives the stack back when it ends."""
    return Isolated in op.traits or (AllocationScope in op.traits and not LoopLike.of(op))


def stack_buffers(op: Operation) -> list[memref.Alloca]:
    """The allocations inside `op` that no frame inside it ends."""
    return [
        inner
        for inner in op.walk()
        if isinstance(inner, memref.Alloca)
        and (next(filter(is_frame, inner.ancestors()), None) or op).contains(op)
    ]


def repeats_in_frame(op: Operation, within: Operation | None = None) -> bool:
    """Whether `op` may run again before its frame ends, or before `within` does."""
    while op.block and (outer := op.parent):
        if LoopLike.of(outer) or is_on_cycle(op.block):
            return True
        if outer is within or is_frame(outer):
            break
        op = outer
    return False


def is_on_cycle(block: Block) -> bool:
    reached, seen = [block], set[Block]()
    for each in reached:
        fresh = [successor for successor in each.successors if successor not in seen]
        seen.update(fresh)
        reached += fresh
    return block in seen
