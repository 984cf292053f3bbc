"""Vectors to and from tensors and buffers. A lane that is masked off touches no memory."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from transformd.interpreter.executor.buffers import Buffer, Storage, row_major
from transformd.interpreter.executor.faults import CannotRun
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
from transformd.ir.core import Operation, Value, VectorType
from transformd.ir.dialects import vector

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


def _scattered(whole: Shape, offsets: Sequence[Datum], indices: Datum) -> Index:
    """The indices count elements from the offsets, and may run on into the next rows."""
    start = sum(int(at) * stride for at, stride in zip(offsets, row_major(whole), strict=True))
    (linear,) = point_in([math.prod(whole)], [start + defined(indices).astype(np.int64)])
    return np.unravel_index(linear, whole) if linear.size else (linear,) * len(whole)


@rule(vector.Gather, cost=12 * ARRAY_OP)
def gather(op: vector.Gather, machine: Machine) -> Run:
    outer_mask = enclosing_mask(op, machine)

    def run(base: Datum, *rest: Datum) -> Datum:
        *offsets, indices, mask, pass_thru = rest
        outer = outer_mask()
        active = defined(mask) if outer is None else defined(mask) & defined(outer)
        found = base[_scattered(base.shape, offsets, indices[active])]
        return assign(copy_of(pass_thru), active, found)

    return run


@rule(vector.Scatter, cost=12 * ARRAY_OP)
def scatter(op: vector.Scatter, machine: Machine) -> Run:

    write = _writer(op, machine, op.operands[0])

    def run(base: Datum, *rest: Datum) -> Datum:
        *offsets, indices, mask, value = rest
        active = defined(mask)
        return write(base, _scattered(base.shape, offsets, indices[active]), value[active])

    return run


@rule(vector.TypeCast)
def type_cast(op: vector.TypeCast, machine: Machine) -> Run:
    shape, lanes = machine.shape(op.result.type), machine.shape(op.result.type.element)

    def run(source: Buffer) -> Buffer:
        whole, span = source.storage, slice(source.offset, source.offset + source.size)
        data, undefined = (each[span].reshape(-1, *lanes) for each in (whole.data, whole.undefined))
        return Buffer(Storage(data, undefined, whole.watches, whole), 0, shape, row_major(shape))

    return run
