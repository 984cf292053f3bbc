"""Rules for allocations and their scopes."""

from __future__ import annotations

from collections.abc import Iterator

from transformd.interpreter.analysis.stack_frames import repeats_in_frame, stack_buffers
from transformd.interpreter.build.casts import replace_by_cast
from transformd.interpreter.build.rules import patterns
from transformd.interpreter.build.slices import inline_constants
from transformd.ir.core import Operation
from transformd.ir.core.traits import ANY_EFFECTS, AllocationScope, RecursiveEffects
from transformd.ir.define import Op, split_mixed
from transformd.ir.dialects import memref
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.interfaces.region_branch import RegionBranch
from transformd.ir.rewrite import Point, Rewriter


@patterns.on(memref.AllocLike)
def allocation_of_constant_size(op: memref.AllocLike, rewriter: Rewriter) -> bool:
    """alloc(constant) -> cast(alloc())"""
    shape, dynamic = split_mixed(inline_constants(op.sizes))
    if shape == op.memref.type.shape:
        return False
    new = rewriter.create(
        type(op),
        dynamic_sizes=dynamic,
        symbol_operands=op.symbol_operands,
        alignment=op.alignment,
        memref=op.memref.type.with_shape(shape),
    )
    replace_by_cast(rewriter, op, new.memref)
    return True


@patterns.on(memref.AllocLike, memref.Realloc)
def buffer_never_read(op: Op, rewriter: Rewriter) -> bool:
    """A buffer that is only stored to and freed goes, with those ops.

    The duty to free it passes back to the buffer that a `realloc` took it over from.
    """
    (buffer,) = op.results
    if not all(
        isinstance(user, memref.Dealloc)
        or (isinstance(user, memref.Store) and user.value is not buffer)
        for user in buffer.uses
    ):
        return False
    if isinstance(op, memref.Realloc) and any(isinstance(u, memref.Dealloc) for u in buffer.uses):
        rewriter.create(memref.Dealloc, memref=op.source)
    for user in [*buffer.users, op]:
        rewriter.erase(user)
    return True


@patterns.on(memref.AllocaScope)
def needless_scope(op: memref.AllocaScope, rewriter: Rewriter) -> bool:
    """A scope gives way to its body, if that allocates nothing or the outer scope ends with it."""
    parent, body = op.parent, op.body_region.entry
    ends_a_scope = parent is not None and AllocationScope in parent.traits and _is_last(op)
    if not ends_a_scope and any(map(_may_use_stack, _in_scope(op))):
        return False
    if stack_buffers(op) and repeats_in_frame(op):  # each iteration would take more stack
        return False
    terminator = body.terminator
    rewriter.inline_block(body, Point.before(op))
    rewriter.replace(op, terminator.operands)
    rewriter.erase(terminator)
    return True


@patterns.on(memref.AllocaScope)
def hoist_stack_buffers(op: memref.AllocaScope, rewriter: Rewriter) -> bool:
    """Stack buffers move out to the next scope, if nothing runs between the ends of the two."""
    outermost: Operation = op
    for parent in op.ancestors():
        if not _is_last(outermost):
            return False
        if AllocationScope in parent.traits:
            break
        outermost = parent
    else:
        return False
    hoisted = [
        inner
        for inner in op.walk()
        if isinstance(inner, memref.Alloca)
        and not any(map(outermost.defines_inside, inner.operands))
        and _may_be_one_buffer(inner, op, outermost)
    ]
    if outermost is op or not hoisted or repeats_in_frame(outermost):
        return False
    with rewriter.at(Point.before(outermost)):
        for inner in hoisted:
            rewriter.replace(inner, rewriter.clone(inner).results)
    return True


def _may_be_one_buffer(op: memref.Alloca, scope: Operation, outermost: Operation) -> bool:
    """Whether no two buffers that `op` makes within `outermost` are alive at once."""
    from transformd.interpreter.analysis.buffer_flow import names_of

    for holder in filter(outermost.contains, op.ancestors()):
        loop = LoopLike.of(holder)
        is_plain = isinstance(holder, memref.AllocaScope) or RegionBranch.of(holder)
        if loop.is_parallel if loop else not is_plain:
            return False
    # Only an argument of a block can bring a buffer round to its own allocation.
    return not any(name.op is None and scope.defines_inside(name) for name in names_of(op.memref))


def _is_last(op: Operation) -> bool:
    """Whether only a terminator follows, in a region of one block."""
    block = op.block
    assert block and block.region
    return op.next is block.last and len(block.region.blocks) == 1


def _in_scope(op: Operation) -> Iterator[Operation]:
    for region in op.regions:
        for block in region.blocks:
            for inner in block:
                yield inner
                if AllocationScope not in inner.traits:
                    yield from _in_scope(inner)


def _may_use_stack(op: Operation) -> bool:
    is_unknown = RecursiveEffects not in op.traits and op.effects() == ANY_EFFECTS
    return is_unknown or isinstance(op, memref.Alloca)
