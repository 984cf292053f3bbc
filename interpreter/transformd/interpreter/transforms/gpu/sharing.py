"""Makes an allocation that each thread would run for itself a buffer of the whole block."""

from __future__ import annotations

import math
from collections.abc import Collection

from transformd.interpreter.analysis.aliases import Aliases
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.gpu.team import Team
from transformd.interpreter.transforms.promotion import bytes_of
from transformd.ir.core import DYNAMIC, MemRefType, Type, Value
from transformd.ir.dialects import gpu, memref
from transformd.ir.interfaces.effects import effects_within, is_buffer
from transformd.ir.rewrite import Point, Rewriter

MOST_SHARED_BYTES = 48 * 1024
"""What CUDA lets a kernel declare."""


def can_share(team: Team, aliases: Aliases, buffers: Collection[Value]) -> bool:
    allocations = [op for op in team.launch.walk() if isinstance(op, memref.Alloc | memref.Alloca)]
    results = [op.results[0] for op in allocations]
    taken = [each for each in results if gpu.address_space_of(each.type) == "workgroup"]
    size = sum(_bytes(each.type) for each in (*team.launch.workgroup_buffers, *taken, *buffers))
    return size <= MOST_SHARED_BYTES and all(
        each in results and _is_plain(team, aliases, each) for each in buffers
    )


def _is_plain(team: Team, aliases: Aliases, buffer: Value) -> bool:
    """Whether the block needs only one such buffer at a time, and only a dealloc frees it."""
    op, type = buffer.op, buffer.type
    assert op and op.block and isinstance(type, MemRefType)
    if type.layout or type.memory_space or team.loops_around(op):
        return False
    leaving = filter(is_buffer, op.block.terminator.operands)
    frees = [each for each in effects_within(team.launch) if each.kind == "free"]
    return not any(buffer in aliases.origins(each) for each in leaving) and all(
        isinstance(each.op, memref.Dealloc) and aliases.origins(each.target) == {buffer}
        for each in frees
        if buffer in aliases.origins(each.target)
    )


def _bytes(type: Type) -> float:
    if not isinstance(type, MemRefType) or DYNAMIC in type.shape:
        return math.inf
    try:
        return math.prod(type.shape) * bytes_of(type.element)
    except CannotApply:
        return math.inf


def share(rewriter: Rewriter, launch: gpu.Launch, aliases: Aliases, buffer: Value) -> None:
    """It becomes one of the launch's `workgroup` buffers, cast to the type that its users know."""
    op, type = buffer.op, buffer.type
    assert op and isinstance(type, MemRefType)
    for each in launch.walk():
        if isinstance(each, memref.Dealloc) and buffer in aliases.origins(each.memref):
            rewriter.erase(each)
    shared_type = MemRefType(type.shape, type.element, None, gpu.AddressSpace("workgroup"))
    shared = launch.add_workgroup_buffer(shared_type, op.location)
    rewriter.modified(launch)
    with rewriter.at(Point.before(op), op.location):
        rewriter.replace(op, rewriter.insert(memref.MemorySpaceCast([shared], [type], {})).results)
