"""Buffers and views of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.buffers import Buffer, Frame, Storage, row_major
from transformd.interpreter.executor.constants import constant
from transformd.interpreter.executor.faults import CannotRun, Fault, OutOfBounds
from transformd.interpreter.executor.meter import ARRAY_OP, SCALAR_OP
from transformd.interpreter.executor.reductions import combiner
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.semantics.func import as_results, resolve
from transformd.interpreter.executor.semantics.scf import execute_region
from transformd.interpreter.executor.semantics.tensor import (
    box_reader,
    collapsed,
    conform,
    extract,
    require_count,
)
from transformd.interpreter.executor.stray_slices import may_stray
from transformd.interpreter.executor.values import (
    Datum,
    Shape,
    box_in,
    copy_of,
    defined,
    native_dtype,
    partial,
    point_in,
    require_shape,
    require_sizes,
    reshape,
)
from transformd.ir.core import DYNAMIC, UNIT, MemRefType, Operation
from transformd.ir.core.types import element_of
from transformd.ir.dialects import arith, memref
from transformd.ir.dialects.layouts import strided_layout

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


@rule(memref.AllocaScope)
def alloca_scope(op: memref.AllocaScope, machine: Machine) -> Run:
    body = execute_region(op, machine)

    def run() -> Datum:
        with machine.stack_scope():
            return body()

    return run


@rule(memref.Alloc, cost=3 * ARRAY_OP)
def allocate(op: memref.Alloc, machine: Machine) -> Run:
    type = op.results[0].type
    return lambda *sizes: machine.on_heap(
        op, machine.allocate(op, type, machine.shape(type, sizes))
    )


@rule(memref.Alloca, cost=3 * ARRAY_OP)
def allocate_on_stack(op: memref.Alloca, machine: Machine) -> Run:
    type = op.results[0].type

    def check(frame: Frame) -> None:
        if frame.is_over:
            machine.note_hazard(Fault("makes a buffer that is used once its scope has ended"), op)

    def run(*sizes: Datum) -> Buffer:
        buffer = machine.allocate(op, type, machine.shape(type, sizes))
        buffer.storage.frame = frame = machine.frame
        buffer.storage.on_access = lambda: check(frame)
        return buffer

    return run


def free(buffer: Buffer) -> None:
    buffer.storage.free()


@rule(memref.Dealloc)
def deallocate(op: memref.Dealloc, machine: Machine) -> Run:
    return free


@rule(memref.ExtractAlignedPointerAsIndex)
def address(op: memref.ExtractAlignedPointerAsIndex, machine: Machine) -> Run:
    """Only to tell allocations apart, as deallocation does: the number differs between runs."""
    if not all(map(_only_compares, op.aligned_pointer.uses)):
        raise CannotRun("gives an address that is used as a number")

    def run(buffer: Buffer) -> Datum:
        storage = buffer.storage
        while storage.parent:
            storage = storage.parent
        return np.int64(id(storage))

    return run


def _only_compares(user: Operation) -> bool:
    if isinstance(user, arith.Select):
        return all(map(_only_compares, user.result.uses))
    if isinstance(user, memref.Store):  # into a list of addresses
        return isinstance(user.memref.op, memref.AllocLike)
    return isinstance(user, arith.CmpI) and user.predicate in ("eq", "ne")


@rule(memref.Realloc)
def reallocate(op: memref.Realloc, machine: Machine) -> Run:
    def run(source: Buffer, *size: Datum) -> Buffer:
        result = machine.allocate(op, op.result.type, machine.shape(op.result.type, size))
        kept = slice(min(source.size, result.size))
        result[kept] = source[kept]
        free(source)
        return machine.on_heap(op, result)

    return run


def global_buffer(machine: Machine, declaration: memref.Global) -> Buffer:
    if declaration not in machine.globals:
        type, initial = declaration.type, declaration.initial_value
        if initial is None and not machine.stand_ins:
            raise CannotRun(f"reads @{declaration.sym_name}, whose contents are not given")
        with machine.meter.once():
            made = machine.allocate(declaration, type, machine.shape(type))
        made.storage.private_to.clear()
        if initial is None and machine.stand_ins:
            made[...] = machine.stand_ins.contents(
                machine, declaration.sym_name, type, made.data.shape
            )
        elif initial is not None and initial is not UNIT:
            made.data[...], made.undefined[...] = constant(machine, initial), False
        made.storage.is_constant = declaration.constant
        machine.globals[declaration] = made
    buffer: Buffer = machine.globals[declaration]
    return buffer


@rule(memref.GetGlobal)
def get_global(op: memref.GetGlobal, machine: Machine) -> Run:
    declaration = resolve(op, machine, op.symbol)
    assert isinstance(declaration, memref.Global)
    return lambda: global_buffer(machine, declaration)


def load(buffer: Buffer, *indices: Datum) -> Datum:
    value = buffer[point_in(buffer.shape, indices)]
    return copy_of(value) if buffer.storage.data.ndim > 1 else value


def store(value: Datum, buffer: Buffer, *indices: Datum) -> None:
    buffer[point_in(buffer.shape, indices)] = value


def load_vector(buffer: Buffer, indices: Sequence[int], shape: Shape) -> Datum:
    if buffer.storage.data.ndim > 1:
        return load(buffer, *indices)
    buffer, indices = _across_rows(buffer, indices, shape)
    sizes = (1,) * (len(indices) - len(shape)) + shape
    return copy_of(reshape(buffer[_unit_box(buffer, indices, sizes)], shape))


def store_vector(value: Datum, buffer: Buffer, indices: Sequence[int]) -> None:
    if buffer.storage.data.ndim > 1:
        store(value, buffer, *indices)
    else:
        buffer, indices = _across_rows(buffer, indices, value.shape)
        sizes = (1,) * (len(indices) - len(value.shape)) + value.shape
        buffer[_unit_box(buffer, indices, sizes)] = reshape(value, sizes)


def _across_rows(
    buffer: Buffer, indices: Sequence[int], shape: Shape
) -> tuple[Buffer, Sequence[int]]:
    """A flat view, for a vector that runs on into the next row of a contiguous buffer."""
    overruns = len(shape) == 1 < len(indices) and int(indices[-1]) + shape[0] > buffer.shape[-1]
    if not overruns or buffer.strides != row_major(buffer.shape):
        return buffer, indices
    start = np.ravel_multi_index(point_in(buffer.shape, indices), buffer.shape)
    return Buffer(buffer.storage, buffer.offset, (buffer.size,), (1,)), [int(start)]


def _unit_box(buffer: Buffer, indices: Sequence[int], sizes: Shape) -> object:
    return box_in(buffer.shape, [*map(int, indices)], sizes, [1] * len(sizes))


@rule(memref.Load, pointwise=True)
def load_op(op: memref.Load, machine: Machine) -> Run:
    return load if machine.shape(op.result.type) else extract(op, machine)


@rule(memref.Store)
def store_op(op: memref.Store, machine: Machine) -> Run:
    return store


@rule(memref.Copy, cost=4 * ARRAY_OP)
def copy(op: Operation, machine: Machine) -> Callable[[Datum, Buffer], None]:
    def run(source: Datum, target: Buffer) -> None:
        require_shape(source.shape, target.shape)
        machine.meter.charge(2 * target.size)
        target[...] = source[...]

    return run


def _update(buffer: Buffer, indices: Sequence[Datum], change: Callable[[Datum], Datum]) -> Datum:
    """Atomic, so out of sight of the watch for races."""
    buffer.storage.require_alive()
    point, watches = point_in(buffer.shape, indices), buffer.storage.watches
    old = partial(buffer.data[point], buffer.undefined[point])
    new, paused = change(old), watches[:]
    watches.clear()
    buffer[point] = new
    watches.extend(paused)
    return old


@rule(memref.AtomicRMW, cost=3 * ARRAY_OP)
def atomic(op: memref.AtomicRMW, machine: Machine) -> Run:
    combine = combiner(machine, op.kind, op.result.type)
    return lambda value, buffer, *at: _update(buffer, at, lambda old: combine(old, value))


@rule(memref.GenericAtomicRMW, cost=2 * ARRAY_OP)
def generic_atomic(op: memref.GenericAtomicRMW, machine: Machine) -> Run:
    body = machine.region(op.atomic_body)
    return lambda buffer, *at: _update(buffer, at, lambda old: body(old)[0])


@rule(memref.Prefetch, cost=100)
def prefetch(op: memref.Prefetch, machine: Machine) -> Run:
    return lambda *operands: None


@rule(memref.AssumeAlignment, memref.DistinctObjects, cost=500)
def assumption(op: Operation, machine: Machine) -> Run:
    return lambda *buffers: as_results(buffers)


@rule(memref.Cast, cost=2 * SCALAR_OP)
def cast(op: memref.Cast, machine: Machine) -> Run:
    """A cast to a fixed offset or stride says that the buffer has it, which an argument may not."""
    type = op.results[0].type
    old, new = (
        strided_layout(each) if isinstance(each, MemRefType) else None
        for each in (op.operands[0].type, type)
    )
    pairs = (
        zip((*old.strides, old.offset), (*new.strides, new.offset), strict=True)
        if old and new
        else ()
    )
    claims = [(at, now) for at, (was, now) in enumerate(pairs) if was == DYNAMIC != now]

    def run(source: Buffer) -> Datum:
        layout, sizes = (*source.strides, source.offset), (*source.shape, 2)
        if claims and source.size and any(layout[at] != n and sizes[at] > 1 for at, n in claims):
            raise CannotRun("fixes an offset or a stride that its buffer does not have here")
        return conform(source, type)

    return run


@rule(memref.SubView, cost=3 * ARRAY_OP)
def subview(op: memref.SubView, machine: Machine) -> Run:
    box = box_reader(op, machine)
    kept = [axis for axis in range(len(op.sizes)) if axis not in op.dropped_dims]

    def run(source: Buffer, *dynamic: Datum) -> Buffer:
        offsets, sizes, steps = box()
        box_in(source.shape, offsets, sizes, steps)
        offset = source.offset + sum(map(int.__mul__, offsets, source.strides))
        strides = tuple(steps[axis] * source.strides[axis] for axis in kept)
        return Buffer(source.storage, offset, tuple(sizes[axis] for axis in kept), strides)

    return may_stray(op, box, run)


@rule(memref.ReinterpretCast)
def reinterpret_cast(op: memref.ReinterpretCast, machine: Machine) -> Run:
    box = box_reader(op, machine)

    def run(source: Buffer, *dynamic: Datum) -> Buffer:
        (offset,), sizes, strides = box()
        return Buffer(source.storage, offset, require_sizes(sizes), tuple(strides))

    return run


@rule(memref.ExtractStridedMetadata)
def extract_strided_metadata(op: memref.ExtractStridedMetadata, machine: Machine) -> Run:
    return lambda view: [Buffer(view.storage, 0, (), ()), view.offset, *view.shape, *view.strides]


@rule(memref.Transpose)
def transpose(op: memref.Transpose, machine: Machine) -> Run:
    order = [axis for axis in op.permutation.positions if axis is not None]

    def run(source: Buffer) -> Buffer:
        shape, strides = (tuple(row[n] for n in order) for row in (source.shape, source.strides))
        return Buffer(source.storage, source.offset, shape, strides)

    return run


@rule(memref.CollapseShape)
def collapse_shape(op: memref.CollapseShape, machine: Machine) -> Run:
    groups = op.reassociation

    def stride_of(source: Buffer, group: Sequence[int]) -> int:
        axes = [axis for axis in group if source.shape[axis] != 1] or group[-1:]
        for outer, inner in pairwise(axes):
            if source.size and source.strides[outer] != source.strides[inner] * source.shape[inner]:
                raise Fault("collapses axes that are not contiguous")
        return source.strides[axes[-1]]

    def run(source: Buffer) -> Datum:
        strides = tuple(stride_of(source, group) for group in groups)
        view = Buffer(source.storage, source.offset, collapsed(source.shape, groups), strides)
        return conform(view, op.result.type)

    return run


@rule(memref.ExpandShape)
def expand_shape(op: memref.ExpandShape, machine: Machine) -> Run:
    sizes, groups = machine.integers(op.output_shape), op.reassociation

    def run(source: Buffer, *dynamic: Datum) -> Buffer:
        shape = require_sizes(sizes())
        require_shape(source.shape, collapsed(shape, groups))
        strides = [
            stride * inner
            for stride, group in zip(source.strides, groups, strict=True)
            for inner in row_major([shape[axis] for axis in group])
        ]
        return Buffer(source.storage, source.offset, shape, tuple(strides) or row_major(shape))

    return run


@rule(memref.Reshape)
def reshape_op(op: memref.Reshape, machine: Machine) -> Run:
    def run(source: Buffer, sizes: Buffer) -> Datum:
        shape = tuple(defined(sizes[...]).tolist())
        require_count(source, shape)
        view = Buffer(source.storage, source.offset, shape, row_major(shape))
        return conform(view, op.result.type)

    return run


@rule(memref.View, cost=3 * ARRAY_OP)
def view(op: memref.View, machine: Machine) -> Run:
    """An element of the view counts as defined when its first byte does."""
    type = op.result.type
    lanes, dtype = machine.shape(type.element), machine.dtype(type)
    native = native_dtype(element_of(type.element))
    width = native.itemsize * math.prod(lanes)

    def retype(bytes: Storage, start: int) -> Storage:
        count = (len(bytes.data) - start) // width
        span = slice(start, start + count * width)
        data = bytes.data[span].view(native).astype(dtype, copy=False).reshape(count, *lanes)
        undefined = bytes.undefined[span][:: native.itemsize].reshape(count, *lanes)
        return Storage(data, undefined, bytes.watches, bytes)

    def run(source: Buffer, shift: Datum, *sizes: Datum) -> Buffer:
        shape, start = machine.shape(type, sizes), source.offset + int(shift)
        if int(shift) < 0 or int(shift) + math.prod(shape) * width > source.size:
            raise OutOfBounds(f"does not fit in the {source.size} bytes of its source")
        offset, skew = divmod(start, width)
        views, key = source.storage.retyped, (type.element, skew)
        if key not in views:
            views[key] = retype(source.storage, skew)
        return Buffer(views[key], offset, shape, row_major(shape))

    return run
