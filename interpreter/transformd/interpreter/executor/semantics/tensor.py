"""Tensors."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

import transformd.interpreter.executor.semantics.arith  # noqa: F401 (has tensor.bitcast)
from transformd.interpreter.executor.faults import CannotRun, Fault, WrongSize
from transformd.interpreter.executor.indexing import grids
from transformd.interpreter.executor.meter import ARRAY_OP, SCALAR_OP
from transformd.interpreter.executor.rules import Run, find_rule, rule
from transformd.interpreter.executor.stray_slices import may_stray
from transformd.interpreter.executor.values import (
    Array,
    Datum,
    Shape,
    assign,
    box_in,
    broadcast_shape,
    broadcast_size,
    defined,
    expand,
    point_in,
    rearrange,
    require_shape,
    require_sizes,
    require_within,
    reshape,
)
from transformd.ir.core import Block, Operation, ShapedType, Type, VectorType
from transformd.ir.core.types import element_of
from transformd.ir.dialects import tensor
from transformd.ir.interfaces.subset import SubsetOp

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


def is_pointwise(block: Block) -> bool:
    """Whether a block of scalar ops can run on all its points at once."""
    return all(
        (found := find_rule(op))
        and found.is_pointwise
        and not any(isinstance(type, ShapedType) for type in op.result_types)
        for op in block.without_terminator()
    )


def conform(value: Datum, type: Type) -> Datum:
    """Checks a tensor or a buffer against the static sizes of its type."""
    if isinstance(type, ShapedType):
        require_shape(value.shape, type.shape)
    return value


def require_scalar_elements(type: Type) -> None:
    if isinstance(element_of(type), VectorType):
        raise CannotRun("uses a tensor of vectors, which the executor does not have")


@rule(tensor.Empty)
def empty(op: tensor.Empty, machine: Machine) -> Run:
    type, dtype = op.result.type, machine.dtype(op.result.type)
    require_scalar_elements(type)
    return lambda *sizes: machine.unset(machine.shape(type, sizes), dtype)


@rule(tensor.Splat)
def splat(op: tensor.Splat, machine: Machine) -> Run:
    type = op.result.type
    require_scalar_elements(type)
    return lambda value, *sizes: expand(rearrange(np.asarray, value), machine.shape(type, sizes))


@rule(tensor.FromElements)
def from_elements(op: Operation, machine: Machine) -> Run:
    type = op.results[0].type
    require_scalar_elements(type)
    shape, nothing = machine.shape(type), np.zeros(0, machine.dtype(type))
    return lambda *elements: rearrange(lambda *xs: np.reshape(xs or nothing, shape), *elements)


def _tabulator(op: Operation, machine: Machine) -> Callable[[Shape, Array], Datum]:
    """Runs the op's body at each point of a shape. It may skip those where `wanted` is false."""
    block, dtype = op.regions[0].entry, machine.dtype(op.results[0].type)
    body, is_whole = machine.block(block), is_pointwise(block)
    # A body that reads memory may be safe only where it is wanted.
    reads = any(map(SubsetOp.of, block))

    def run(shape: Shape, wanted: Array) -> Datum:
        machine.meter.allocate(op, math.prod(shape), dtype.itemsize, 2)
        result = np.zeros(shape, dtype)
        if not result.size:
            return result
        if is_whole and not reads:
            return assign(result, ..., body(*grids(shape))[0])
        machine.meter.allocate(run, result.size, 8 * len(shape))
        points = np.argwhere(np.broadcast_to(wanted(), shape))
        if is_whole and shape:
            return assign(result, tuple(points.T), body(*points.T)[0])
        for point in machine.paced(points, len(points)):
            result = assign(result, tuple(point), body(*point.tolist())[0])
        return result

    return run


@rule(tensor.Generate)
def generate(op: tensor.Generate, machine: Machine) -> Run:
    tabulate = _tabulator(op, machine)
    return lambda *sizes: tabulate(machine.shape(op.result.type, sizes), lambda: True)


@rule(tensor.Pad, cost=6 * ARRAY_OP)
def pad(op: tensor.Pad, machine: Machine) -> Run:
    tabulate, lows, highs = _tabulator(op, machine), *map(machine.integers, (op.low, op.high))

    def run(source: Datum, *amounts: Datum) -> Datum:
        low, high = lows(), highs()
        if min((*low, *high), default=0) < 0:
            raise Fault(f"pads by {min(*low, *high)}")
        shape = tuple(map(sum, zip(low, source.shape, high, strict=True)))
        inside = tuple(slice(at, at + size) for at, size in zip(low, source.shape, strict=True))
        padded = tabulate(shape, lambda: assign(np.ones(shape, bool), inside, False))
        return conform(assign(padded, inside, source), op.result.type)

    return run


@rule("tensor.dim", "memref.dim", cost=SCALAR_OP, pointwise=True)
def dim(op: Operation, machine: Machine) -> Run:
    def run(source: Datum, axis: Datum) -> Datum:
        if np.shape(axis):
            return np.array(source.shape)[point_in([len(source.shape)], [axis])]
        if not 0 <= int(axis) < len(source.shape):
            raise Fault(f"asks for axis {int(axis)} of {len(source.shape)}")
        return int(source.shape[axis])

    return run


@rule("tensor.rank", "memref.rank", cost=SCALAR_OP, pointwise=True)
def rank(op: Operation, machine: Machine) -> Run:
    return lambda source: len(source.shape)


@rule("tensor.cast", "memref.memory_space_cast", cost=2 * SCALAR_OP)
def cast(op: Operation, machine: Machine) -> Run:
    return lambda source: conform(source, op.results[0].type)


@rule(tensor.Extract, pointwise=True)
def extract(op: Operation, machine: Machine) -> Run:
    def run(source: Datum, *indices: Datum) -> Datum:
        point = point_in(source.shape, indices)
        if np.ndarray in map(type, point):
            machine.meter.allocate(op, broadcast_size(*point), effort=4 * len(point))
        return source[point]

    return run


@rule(tensor.Insert)
def insert(op: tensor.Insert, machine: Machine) -> Run:
    take = machine.taker(op, op.dest)
    return lambda value, dest, *indices: assign(take(dest), point_in(dest.shape, indices), value)


def box_reader(op: Any, machine: Machine) -> Callable[[], list[Sequence[int]]]:
    """Reads the offsets, sizes and strides of a slice or a view."""
    offsets, sizes, strides = map(machine.integers, (op.offsets, op.sizes, op.strides))
    return lambda: [offsets(), sizes(), strides()]


@rule(tensor.ExtractSlice, cost=2 * ARRAY_OP)
def extract_slice(op: tensor.ExtractSlice, machine: Machine) -> Run:
    box, dropped = box_reader(op, machine), tuple(op.dropped_dims)

    def run(source: Datum, *dynamic: Datum) -> Datum:
        part = source[box_in(source.shape, *box())]
        return machine.copy(op, rearrange(lambda x: x.squeeze(dropped), part) if dropped else part)

    return may_stray(op, box, run)


def placer(op: Any, machine: Machine) -> Callable[[Datum, Shape], tuple[Any, Datum]]:
    """Gives the index that an insertion writes, and its source in the shape of that."""
    box, dropped = box_reader(op, machine), op.dropped_dims

    def place(source: Datum, whole: Shape) -> tuple[Any, Datum]:
        offsets, sizes, strides = box()
        index = box_in(whole, offsets, sizes, strides)
        require_shape(source.shape, tuple(n for axis, n in enumerate(sizes) if axis not in dropped))
        machine.meter.charge(source.size)
        return index, reshape(source, sizes) if dropped else source

    return place


@rule(tensor.InsertSlice, cost=2 * ARRAY_OP)
def insert_slice(op: tensor.InsertSlice, machine: Machine) -> Run:
    place, take = placer(op, machine), machine.taker(op, op.dest)
    return lambda source, dest, *dynamic: assign(take(dest), *place(source, dest.shape))


def collapsed(shape: Sequence[int], groups: Sequence[Sequence[int]]) -> Shape:
    return tuple(math.prod(shape[axis] for axis in group) for group in groups)


def require_count(source: Datum, shape: Sequence[int]) -> None:
    if source.size != (count := math.prod(require_sizes(shape))):
        raise WrongSize(f"makes {count} elements out of {source.size}", source.size, count)


def _reshaped(op: Operation, machine: Machine, source: Datum, shape: Sequence[int]) -> Datum:
    require_count(source, shape)
    machine.meter.allocate(op, source.size)
    return conform(reshape(source, shape), op.results[0].type)


@rule(tensor.CollapseShape)
def collapse_shape(op: tensor.CollapseShape, machine: Machine) -> Run:
    groups = op.reassociation
    return lambda source: _reshaped(op, machine, source, collapsed(source.shape, groups))


@rule(tensor.ExpandShape)
def expand_shape(op: tensor.ExpandShape, machine: Machine) -> Run:
    sizes, groups = machine.integers(op.output_shape), op.reassociation

    def run(source: Datum, *dynamic: Datum) -> Datum:
        require_shape(source.shape, collapsed(sizes(), groups))
        return _reshaped(op, machine, source, sizes())

    return run


@rule(tensor.Reshape)
def reshape_op(op: tensor.Reshape, machine: Machine) -> Run:
    return lambda source, shape: _reshaped(op, machine, source, defined(shape).tolist())


@rule(tensor.Concat)
def concat(op: tensor.Concat, machine: Machine) -> Run:
    axis = op.dim

    def run(*parts: Datum) -> Datum:
        first = parts[0].shape
        for part in parts:
            require_shape(part.shape, (*first[:axis], part.shape[axis], *first[axis + 1 :]))
        machine.meter.allocate(op, sum(part.size for part in parts))
        return conform(rearrange(lambda *xs: np.concatenate(xs, axis), *parts), op.result.type)

    return run


def _coordinates(whole: Shape, indices: Datum, axes: Sequence[int]) -> tuple[Array, ...]:
    """An index into `whole` whose result has the batch axes, then the axes that are not given."""
    rest = tuple(size for axis, size in enumerate(whole) if axis not in axes)
    points = defined(indices).astype(np.int64)
    free = iter(grids(rest))
    index = []
    for axis, size in enumerate(whole):
        if axis in axes:
            column = points[..., axes.index(axis)]
            if column.size:
                require_within(int(column.min()), int(column.max()), size, axis)
            index.append(column.reshape(column.shape + (1,) * len(rest)))
        else:
            index.append(next(free))
    return tuple(index)


@rule(tensor.Gather)
def gather(op: tensor.Gather, machine: Machine) -> Run:
    axes = op.gather_dims

    def run(source: Datum, indices: Datum) -> Datum:
        index = _coordinates(source.shape, indices, axes)
        machine.meter.allocate(op, broadcast_size(*index), effort=8)
        found, batch = source[index], indices.shape[:-1]
        if len(found.shape) == op.result.type.rank:
            return found
        return reshape(
            found, [*batch, *(1 if n in axes else s for n, s in enumerate(source.shape))]
        )

    return run


@rule(tensor.Scatter)
def scatter(op: tensor.Scatter, machine: Machine) -> Run:
    def run(source: Datum, dest: Datum, indices: Datum) -> Datum:
        index = _coordinates(dest.shape, indices, op.scatter_dims)
        machine.meter.charge(50 * source.size)
        points = defined(indices).reshape(-1, indices.shape[-1])
        if len(np.unique(points, axis=0)) < len(points):
            raise Fault("writes one place twice, though its indices are declared unique")
        return assign(machine.copy(op, dest), index, reshape(source, broadcast_shape(*index)))

    return run
