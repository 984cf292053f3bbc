"""Rules for transfer_read and transfer_write."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.build.casts import absorb_tensor_casts, skip_memref_casts, uncast
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.transfers import box_extents, is_unmasked, starts_at_origin
from transformd.interpreter.build.vectors import mask_state
from transformd.ir.core import DYNAMIC, Operation, constant_of
from transformd.ir.core.dominance import is_graph
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import tensor, vector
from transformd.ir.dialects.vector import Extent, extents_of, vector_of
from transformd.ir.rewrite import Rewriter
from transformd.ir.rewrite.rules import Folded

_USERS_A_STEP: Final = 8


def _are_apart(first: vector.Transfer, second: vector.Transfer) -> bool:
    """Whether constant indices keep two transfers of one vector type apart.

    mlir-opt measures as if neither were permuted. Asking for that too keeps to what it folds.
    """
    if first.vector_type is not second.vector_type:
        return False
    rank = len(first.indices)
    unpermuted = ((Extent(1),) * rank + extents_of(first.vector_type))[-rank:]
    starts = zip(map(constant_int, first.indices), map(constant_int, second.indices), strict=True)
    reaches = zip(box_extents(first), box_extents(second), unpermuted, strict=False)
    return any(
        one is not None
        and other is not None
        and not any(each.scalable for each in extents)
        and abs(one - other) >= max(each.size for each in extents)
        for (one, other), extents in zip(starts, reaches, strict=True)
    )


def _writes_behind(op: vector.Transfer) -> Iterator[vector.TransferWrite]:
    """The writes that made the op's base, newest first, while one may have the op's indices.

    Unrolled code has chains of thousands. Such a write would use each of those indices, so the
    walk ends once it has cost as much as a look at their users, if that look finds none.
    """
    write = op.base.defined_by(vector.TransferWrite)
    if write is None or op.is_masked:
        return
    rarest = min(op.indices, key=lambda index: index.num_users, default=None)
    steps = rarest.num_users // _USERS_A_STEP if rarest else -1
    while write:
        if rarest and not steps and not any(_may_repeat(user, op) for user in rarest.uses):
            return
        yield write
        write, steps = write.base.defined_by(vector.TransferWrite), steps - 1


def _may_repeat(earlier: Operation, op: vector.Transfer) -> bool:
    if earlier is op or not isinstance(earlier, vector.TransferWrite):
        return False
    block = op.block
    is_ordered = block and block.region and earlier.block is block and not is_graph(block.region)
    return not (is_ordered and op.is_before(earlier)) and _same_lanes(earlier, op)


def _same_lanes(first: vector.Transfer, second: vector.Transfer) -> bool:
    """Whether each lane of the two stands for the same position."""
    return (
        first.vector_type is second.vector_type
        and first.permutation_map is second.permutation_map
        and first.indices == second.indices
    )


@folds.on(vector.TransferWrite)
def write_of_what_was_read(op: vector.TransferWrite, rewriter: Rewriter) -> Folded | None:
    """write(read(t, p), t, p) -> t, and write(read(t), u) -> t where that is all of both"""
    read = op.value.defined_by(vector.TransferRead)
    if read is None or not op.on_tensor or not (is_unmasked(op) and is_unmasked(read)):
        return None
    if read.base is op.base and _same_lanes(read, op):
        return read.base
    is_copy = read.base.type is op.base.type and _is_whole(read) and _is_whole(op)
    return read.base if is_copy else None


def _is_whole(op: vector.Transfer) -> bool:
    return (
        op.vector_type.shape == op.base.type.shape != ()
        and op.is_minor_identity
        and op.is_in_bounds
        and starts_at_origin(op)
    )


@folds.on(vector.Transfer)
def known_in_bounds(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """An axis is in bounds where constants show it, and a broadcast one where all others are"""
    if op.is_in_bounds:
        return False
    flags = [
        flag or (axis is not None and _fits(op, axis, extent))
        for flag, axis, extent in zip(
            op.in_bounds, op.axes, extents_of(op.vector_type), strict=False
        )
    ]
    if all(flag or axis is None for flag, axis in zip(flags, op.axes, strict=True)):
        flags = [True] * len(flags)
    if tuple(flags) == op.in_bounds:
        return False
    rewriter.update(op, in_bounds=flags)
    return True


def _fits(op: vector.Transfer, axis: int, extent: Extent) -> bool:
    start = constant_int(op.indices[axis])
    room = op.base.type.shape[axis]
    return start is not None and not extent.scalable and DYNAMIC != room >= start + extent.size


@folds.on(vector.Transfer)
def full_mask(op: vector.Transfer, rewriter: Rewriter) -> bool:
    """transfer(true) -> transfer"""
    if op.mask is None or not mask_state(op.mask):
        return False
    rewriter.update(op, mask=None)
    return True


folds.on(vector.Transfer)(skip_memref_casts)


@folds.on(vector.TransferRead)
def read_of_cast(op: vector.TransferRead, rewriter: Rewriter) -> bool:
    """read(cast(t)) -> read(t), for a cast that only forgets"""
    source = uncast(op.base) if op.on_tensor else None
    if source:
        rewriter.set_operand(op, 0, source)
    return source is not None


@folds.on(vector.TransferRead)
def read_of_written(op: vector.TransferRead, rewriter: Rewriter) -> Folded | None:
    """read(write(v, t, p), p) -> v, past the writes that lie elsewhere"""
    for write in _writes_behind(op):
        if write.is_in_bounds and _same_lanes(write, op) and _masks_agree(write, op):
            return write.value
        if not _are_apart(write, op):
            break
    return None


def _masks_agree(write: vector.TransferWrite, read: vector.TransferRead) -> bool:
    """A masked read gives back what was written only if that is a splat of its padding."""
    if read.mask is None:
        return write.mask is None
    written = constant_scalar(write.value)
    is_padding = written is not None and written is constant_of(read.padding)
    return is_padding and write.mask in (None, read.mask)


@patterns.on(vector.TransferRead)
def read_of_written_box(op: vector.TransferRead, rewriter: Rewriter) -> bool:
    """read(write(v, t, p), p) -> transpose(broadcast(v)), where both cover the same box"""
    write = op.base.defined_by(vector.TransferWrite)
    if write is None or write.indices != op.indices or box_extents(write) != box_extents(op):
        return False
    if not all(is_unmasked(each) and each.is_in_bounds for each in (op, write)):
        return False
    extents, element = extents_of(op.vector_type), op.vector_type.element
    if not set(write.axes) <= set(op.axes) or len(extents) != len(op.axes):
        return False
    if element is not write.vector_type.element:
        return False
    order = [lane for lane, axis in enumerate(op.axes) if axis not in write.axes]
    order += map(op.axes.index, write.axes)
    type = vector_of([extents[lane] for lane in order], element)
    wide = rewriter.create(vector.Broadcast, source=write.value, result=type).result
    inverse = sorted(range(len(order)), key=order.__getitem__)
    rewriter.replace_with(op, vector.Transpose, source=wide, permutation=inverse)
    return True


@patterns.on(vector.TransferWrite)
def overwritten_write(op: vector.TransferWrite, rewriter: Rewriter) -> bool:
    """write(v, write(w, t, p), p) -> write(v, t, p), past the writes that lie elsewhere"""
    later = op
    for write in _writes_behind(op):
        if _same_lanes(write, op) and write.mask is op.mask:
            rewriter.set_operand(later, 1, write.base)
            return True
        if not _are_apart(write, op) or not write.results[0].has_one_use:
            break
        later = write
    return False


@patterns.on(vector.TransferWrite, behind=tensor.Cast)
def write_into_cast(op: vector.TransferWrite, rewriter: Rewriter) -> bool:
    """write(v, cast(t)) -> cast(write(v, t)), except in a mask, which has no room for the cast"""
    return not op.is_masked and absorb_tensor_casts(op, rewriter)
