"""Frees each buffer right after its last use."""

from __future__ import annotations

from transformd.interpreter.analysis.aliases import exposes_memory
from transformd.interpreter.analysis.buffer_flow import Fate
from transformd.ir.core import Operation, Symbols
from transformd.ir.interfaces.effects import is_buffer
from transformd.ir.rewrite import Point, Rewriter


def free_early(rewriter: Rewriter, root: Operation) -> None:
    """For a buffer that one op frees, in the block that allocates it."""
    symbols = Symbols()
    for op in root.walk():
        if op.regions or len(op.results) != 1 or not is_buffer(op.results[0]):
            continue
        if "allocate" not in op.effects() or "free" in op.effects() or op.block is None:
            continue
        fate = Fate(op.results[0], symbols)
        if len(fate.freed_by) != 1 or fate.is_stored or any(map(exposes_memory, fate.users)):
            continue
        free, last = fate.freed_by[0], op
        if free.block is not op.block or free.results or free.operands != op.results:
            continue
        for user in fate.users:
            peer = op.block.ancestor_of(user)
            if peer and peer is not free and last.is_before(peer):
                last = peer
        if last is not op and last.is_before(free):
            rewriter.move(free, Point.after(last))
