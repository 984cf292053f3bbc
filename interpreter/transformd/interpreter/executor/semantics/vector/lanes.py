"""Ops that make vectors, or move their lanes about."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.constants import from_bits, to_bits
from transformd.interpreter.executor.elementwise import width_of
from transformd.interpreter.executor.machine import VSCALE
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.semantics.func import as_results, printer
from transformd.interpreter.executor.semantics.tensor import from_elements
from transformd.interpreter.executor.values import (
    Array,
    Datum,
    Shape,
    assign,
    copy_of,
    data_of,
    expand,
    mask_of,
    partial,
    rearrange,
    reshape,
    taint,
    transpose,
    undefined,
)
from transformd.ir.core import VectorType
from transformd.ir.dialects import vector

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

rule(vector.FromElements)(from_elements)
rule(vector.Print)(printer)


@rule(vector.VScale, cost=100, pointwise=True)
def vscale(op: vector.VScale, machine: Machine) -> Run:
    return lambda: VSCALE


@rule(vector.Step, cost=100)
def step(op: vector.Step, machine: Machine) -> Run:
    steps = np.arange(*machine.shape(op.result.type), dtype=np.int64)
    return lambda: steps


@rule(vector.ToElements)
def to_elements(op: vector.ToElements, machine: Machine) -> Run:
    def run(source: Datum) -> Datum:
        machine.meter.charge(500 * source.size)
        return as_results([source[index] for index in np.ndindex(source.shape)])

    return run


@rule(vector.Broadcast)
def broadcast(op: vector.Broadcast, machine: Machine) -> Run:
    shape = machine.shape(op.result.type)
    return lambda source: expand(rearrange(np.asarray, source), shape)


@rule(vector.ShapeCast)
def shape_cast(op: vector.ShapeCast, machine: Machine) -> Run:
    shape = machine.shape(op.result.type)
    return lambda source: reshape(source, shape)


@rule(vector.Transpose)
def transpose_op(op: vector.Transpose, machine: Machine) -> Run:
    order = op.permutation
    return lambda source: transpose(source, order)


def _is_within(position: Sequence[int], shape: Shape) -> bool:
    return all(0 <= index < size for index, size in zip(position, shape, strict=False))


@rule(vector.Extract)
def extract(op: vector.Extract, machine: Machine) -> Run:
    position, type = machine.integers(op.position), op.result.type
    shape = machine.shape(type)
    poison = undefined(shape, machine.dtype(type))

    def run(source: Datum, *dynamic: Datum) -> Datum:
        if not _is_within(at := position(), source.shape):
            return poison
        part = source[tuple(at)]
        return part if np.shape(part) == shape else reshape(part, shape)

    return run


@rule(vector.Insert)
def insert(op: vector.Insert, machine: Machine) -> Run:
    position = machine.integers(op.position)

    def run(value: Datum, dest: Datum, *dynamic: Datum) -> Datum:
        if not _is_within(at := position(), dest.shape):
            return taint(dest, True)
        return assign(copy_of(dest), tuple(at), reshape(value, dest.shape[len(at) :]))

    return run


def _box(offsets: Sequence[int], sizes: Sequence[int]) -> tuple[slice, ...]:
    return tuple(slice(at, at + size) for at, size in zip(offsets, sizes, strict=False))


@rule(vector.ExtractStridedSlice)
def extract_strided_slice(op: vector.ExtractStridedSlice, machine: Machine) -> Run:
    box = _box(op.offsets, machine.shape(op.result.type))
    return lambda source: source[box]


@rule(vector.InsertStridedSlice)
def insert_strided_slice(op: vector.InsertStridedSlice, machine: Machine) -> Run:
    shape = machine.shape(op.value.type)
    box = _box(op.offsets, (1,) * (len(op.offsets) - len(shape)) + shape)
    return lambda value, dest: assign(copy_of(dest), box, value)


def _run_of_lanes(machine: Machine, position: int, part: VectorType) -> tuple[slice, ...]:
    return _box([position * (VSCALE if part.is_scalable else 1)], machine.shape(part))


@rule(vector.ScalableExtract)
def scalable_extract(op: vector.ScalableExtract, machine: Machine) -> Run:
    box, shape = _run_of_lanes(machine, op.pos, op.result.type), machine.shape(op.result.type)
    return lambda source: reshape(source[box], shape)


@rule(vector.ScalableInsert)
def scalable_insert(op: vector.ScalableInsert, machine: Machine) -> Run:
    box = _run_of_lanes(machine, op.pos, op.value.type)
    return lambda value, dest: assign(copy_of(dest), box, value)


@rule(vector.Shuffle)
def shuffle(op: vector.Shuffle, machine: Machine) -> Run:
    rows = np.array(op.mask)
    is_poison = (rows == vector.POISON_INDEX).reshape(-1, *[1] * (op.result.type.rank - 1))

    def pick(first: Array, second: Array) -> Array:
        return np.concatenate(np.atleast_1d(first, second))[rows]

    return lambda first, second: taint(rearrange(pick, first, second), is_poison)


@rule(vector.Interleave)
def interleave(op: vector.Interleave, machine: Machine) -> Run:
    shape = machine.shape(op.result.type)
    return lambda *pair: rearrange(lambda *xs: np.stack(xs, -1).reshape(shape), *pair)


@rule(vector.Deinterleave)
def deinterleave(op: vector.Deinterleave, machine: Machine) -> Run:
    return lambda source: (source[..., ::2], source[..., 1::2])


@rule(vector.BitCast, cost=30_000)
def bitcast(op: vector.BitCast, machine: Machine) -> Run:
    """Lanes lie in little-endian order."""
    source, target = op.source.type, op.result.type
    old, new = (np.arange(width_of(type), dtype=np.uint64) for type in (source, target))
    shape = (*machine.shape(target), len(new))

    def run(value: Datum) -> Datum:
        machine.meter.allocate(run, value.size * len(old), 8, 3)
        bits = (to_bits(data_of(value), source)[..., None] >> old & np.uint64(1)).reshape(shape)
        unknown = np.repeat(mask_of(value), len(old)).reshape(shape).any(-1)
        return partial(from_bits(machine, (bits << new).sum(-1), target), unknown)

    return run
