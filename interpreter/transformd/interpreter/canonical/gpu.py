"""Patterns of the gpu dialect."""

from __future__ import annotations

from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.build.rules import patterns
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import gpu
from transformd.ir.rewrite import Point, Rewriter


@patterns.on(gpu.Launch)
def only_id(op: gpu.Launch, rewriter: Rewriter) -> bool:
    """The id along a dimension of size 1 is 0."""
    pairs = zip([*op.block_ids, *op.thread_ids], [*op.grid_size, *op.block_size], strict=True)
    known = [id for id, size in pairs if id.uses and constant_int(size) == 1]
    if not known:
        return False
    with rewriter.at(Point.start(op.body.entry)):
        zero = index_constant(rewriter, 0)
    for id in known:
        rewriter.replace_uses(id, zero)
    return True


@patterns.on(gpu.Barrier)
def repeated_barrier(op: gpu.Barrier, rewriter: Rewriter) -> bool:
    """barrier; barrier -> barrier"""
    if not isinstance(op.next, gpu.Barrier):
        return False
    rewriter.erase(op)
    return True
