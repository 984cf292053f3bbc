"""Vectors to and from tensors and buffers. A lane that is masked off touches no memory."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from transformd.interpreter.executor.buffers import Buffer, Storage, has_gaps, reach, row_major
from transformd.interpreter.executor.elementwise import width_of
from transformd.interpreter.executor.faults import CannotRun, OutOfBounds
from transformd.interpreter.executor.meter import ARRAY_OP
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.semantics.memref import load_vector, store_vector
from transformd.interpreter.executor.semantics.vector.masks import enclosing_mask
from transformd.interpreter.executor.values import (
    Array,
    Datum,
    Shape,
    assign,
    box_in,
    copy_of,
    defined,
    expand,
    point_in,
    reshape,
    transpose,
)
from transformd.ir.core import MemRefType, Operation, Value, VectorType
from transformd.ir.dialects import vector
from transformd.ir.dialects.layouts import strided_layout

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

Index = Any


@rule(vector.Load, cost=3 * ARRAY_OP)
def load(op: vector.Load, machine: Machine) -> Run:
    shape = machine.shape(op.result.type)
    return lambda base, *indices: load_vector(base, indices, shape)


@rule(vector.Store, cost=3 * ARRAY_OP)
def store(op: vector.Store, machine: Machine) -> Run:
    return lambda value, base, *indices: store_vector(value, base, indices)


def _writer(op: Operation, machine: Machine, base: Value) -> Callable[[Datum, Index, Datum], Datum]:
    if not op.results:
        return Buffer.__setitem__
    take = machine.taker(op, base)
    return lambda tensor, index, value: assign(take(tensor), index, value)


class _Transfer:
    """Lines a transfer's vector up with its base: `box` has a size for each axis of the base."""

    def __init__(self, op: vector.TransferRead | vector.TransferWrite, machine: Machine) -> None:
        if isinstance(op.base.type.element, VectorType):
            raise CannotRun("transfers vectors of vectors")
        self.shape, axes = machine.shape(op.vector_type), op.permutation_map.positions
        moved = {axis: n for n, axis in enumerate(axes) if axis is not None}
        base_axes = range(len(op.indices))
        self.box = tuple(self.shape[moved[axis]] if axis in moved else 1 for axis in base_axes)
        self.may_overrun = [axis in moved and not op.in_bounds[moved[axis]] for axis in base_axes]
        self.to_base_order = [moved[axis] for axis in sorted(moved)]
        self.to_vector_order = [*moved, *(axis for axis in base_axes if axis not in moved)]
        self.unbroadcast = [self.shape[n] if axis is not None else 1 for n, axis in enumerate(axes)]
        self._offsets, own = machine.integers(op.indices), op.mask
        self._mask = enclosing_mask(op, machine) if own is None else lambda: machine.values[own]

    def lanes(self, whole: Shape) -> tuple[Index, Index | None]:
        """The elements that are touched, in the base and in the box. None is the whole box."""
        offsets, mask = self._offsets(), self._mask()
        rows = zip(self.box, self.may_overrun, whole, offsets, strict=True)
        sizes = tuple(max(min(n, end - at), 0) if clips else n for n, clips, end, at in rows)
        corner = tuple(map(slice, sizes))
        if mask is None or defined(mask).all():
            index = box_in(whole, offsets, sizes, [1] * len(sizes))
            return index, None if sizes == self.box else corner
        if not self.box:
            return False, False
        active = np.nonzero(defined(mask).reshape(self.box)[corner])
        return point_in(
            whole, [at + lane for at, lane in zip(offsets, active, strict=True)]
        ), active


@rule(vector.TransferRead, cost=6 * ARRAY_OP)
def transfer_read(op: vector.TransferRead, machine: Machine) -> Run:
    transfer, padding = _Transfer(op, machine), op.padding

    def run(base: Datum, *rest: Datum) -> Datum:
        index, lanes = transfer.lanes(base.shape)
        if lanes is None:
            box = copy_of(base[index])
        else:
            machine.meter.charge(8 * ARRAY_OP + 20 * math.prod(transfer.box))
            box = assign(copy_of(expand(machine.values[padding], transfer.box)), lanes, base[index])
        ordered = reshape(transpose(box, transfer.to_vector_order), transfer.unbroadcast)
        return expand(ordered, transfer.shape)

    return run


@rule(vector.TransferWrite, cost=6 * ARRAY_OP)
def transfer_write(op: vector.TransferWrite, machine: Machine) -> Run:
    transfer, write = _Transfer(op, machine), _writer(op, machine, op.base)

    def run(value: Datum, base: Datum, *rest: Datum) -> Datum:
        index, lanes = transfer.lanes(base.shape)
        box = reshape(transpose(value, transfer.to_base_order), transfer.box)
        if lanes is not None:
            machine.meter.charge(8 * ARRAY_OP + 20 * box.size)
        return write(base, index, box if lanes is None else box[lanes])

    return run


def _contiguous(base: Buffer, indices: Sequence[Datum], mask: Array) -> Index:
    """Where the active lanes lie, for a vector that covers the last axes."""
    if mask.ndim == 1 and base.strides == row_major(base.shape):
        return _scattered(base.shape, indices, np.flatnonzero(mask))
    active = np.nonzero(mask.reshape((1,) * (len(indices) - mask.ndim) + mask.shape))
    return point_in(base.shape, [int(at) + lane for at, lane in zip(indices, active, strict=True)])


def _compressed(base: Buffer, indices: Sequence[Datum], mask: Array) -> Index:
    return _contiguous(base, indices, np.ones(np.count_nonzero(mask), bool))


@rule(vector.MaskedLoad, vector.ExpandLoad, cost=10 * ARRAY_OP)
def masked_load(op: Operation, machine: Machine) -> Run:
    locate = _compressed if isinstance(op, vector.ExpandLoad) else _contiguous

    def run(base: Buffer, *rest: Datum) -> Datum:
        *indices, mask, pass_thru = rest
        mask = defined(mask)
        return assign(copy_of(pass_thru), mask, base[locate(base, indices, mask)])

    return run


@rule(vector.MaskedStore, vector.CompressStore, cost=10 * ARRAY_OP)
def masked_store(op: Operation, machine: Machine) -> Run:
    locate = _compressed if isinstance(op, vector.CompressStore) else _contiguous

    def run(base: Buffer, *rest: Datum) -> None:
        *indices, mask, value = rest
        base[locate(base, indices, defined(mask))] = value[defined(mask)]

    return run


def _in_memory(strides: Shape, offsets: Sequence[Datum], indices: Datum) -> Array:
    start = sum(int(at) * stride for at, stride in zip(offsets, strides, strict=True))
    return start + defined(indices).astype(np.int64)


def _scattered(whole: Shape, offsets: Sequence[Datum], indices: Datum) -> Index:
    """The indices count elements from the offsets, and may run on into the next rows."""
    (linear,) = point_in([math.prod(whole)], [_in_memory(row_major(whole), offsets, indices)])
    return np.unravel_index(linear, whole) if linear.size else (linear,) * len(whole)


def _locator(
    op: vector.Gather | vector.Scatter, machine: Machine
) -> Callable[[Datum, Sequence[Datum], Datum], tuple[Datum, Index]]:
    """Gives what to index, and where. LLVM counts on in memory, through any gaps between rows.

    It takes only a last stride that is known to be 1. With any other, the gaps are skipped.
    """
    layout = strided_layout(op.base.type) if isinstance(op.base.type, MemRefType) else None
    is_lowered = layout is not None and layout.strides[-1:] == (1,)

    def locate(base: Datum, offsets: Sequence[Datum], indices: Datum) -> tuple[Datum, Index]:
        if is_lowered and has_gaps(base.shape, base.strides):
            first, last = reach(0, base.shape, base.strides)
            flat = Buffer(base.storage, base.offset + first, (last - first + 1,), (1,))
            return flat, point_in(flat.shape, [_in_memory(base.strides, offsets, indices) - first])
        index = _scattered(base.shape, offsets, indices)
        home = machine.homes and machine.homes.of(base)
        if home and home.strides[-1:] == (1,):
            meant = sum(at * stride for at, stride in zip(index, home.strides, strict=True))
            if np.any(meant != _in_memory(home.strides, offsets, indices)):
                reason = "runs on past a row of a slice, whose rows lie apart once it is bufferized"
                machine.note_hazard(OutOfBounds(reason), op)
        return base, index

    return locate


@rule(vector.Gather, cost=12 * ARRAY_OP)
def gather(op: vector.Gather, machine: Machine) -> Run:
    outer_mask, locate = enclosing_mask(op, machine), _locator(op, machine)

    def run(base: Datum, *rest: Datum) -> Datum:
        *offsets, indices, mask, pass_thru = rest
        outer = outer_mask()
        active = defined(mask) if outer is None else defined(mask) & defined(outer)
        base, index = locate(base, offsets, indices[active])
        return assign(copy_of(pass_thru), active, base[index])

    return run


@rule(vector.Scatter, cost=12 * ARRAY_OP)
def scatter(op: vector.Scatter, machine: Machine) -> Run:
    write, locate = _writer(op, machine, op.base), _locator(op, machine)

    def run(base: Datum, *rest: Datum) -> Datum:
        *offsets, indices, mask, value = rest
        active = defined(mask)
        return write(*locate(base, offsets, indices[active]), value[active])

    return run


def _row_bytes(op: vector.TypeCast) -> tuple[int, int]:
    """From one row to the next, in the source and in the result.

    LLVM packs the bits of a vector's row, and rounds its size up to a power of two.
    """
    type = op.source.type
    if isinstance(type.element, VectorType) or math.prod(type.shape[:-1]) < 2:
        return 0, 0
    length, width = type.shape[-1], width_of(type.element)
    lane, row = (1 << (-(-bits // 8) - 1).bit_length() for bits in (width, length * width))
    return length * lane, row


@rule(vector.TypeCast)
def type_cast(op: vector.TypeCast, machine: Machine) -> Run:
    shape, lanes = machine.shape(op.result.type), machine.shape(op.result.type.element)
    had, needed = _row_bytes(op)

    def overrun() -> None:
        reason = f"overruns its buffer, whose rows take {had} bytes, and {needed} as a vector"
        machine.note_hazard(OutOfBounds(reason), op)

    def run(source: Buffer) -> Buffer:
        whole, span = source.storage, slice(source.offset, source.offset + source.size)
        data, undefined = (each[span].reshape(-1, *lanes) for each in (whole.data, whole.undefined))
        storage = Storage(data, undefined, whole.watches, whole)
        if needed > had:
            storage.on_access = overrun
        elif needed < had:  # what is written as packed rows can only be read as such
            storage.data, storage.undefined = data.copy(), np.ones_like(undefined)
            storage = whole.retyped.setdefault((op.result.type, source.offset), storage)
        return Buffer(storage, 0, shape, row_major(shape))

    return run
