"""The linalg ops that have no body."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.elementwise import loader, storer
from transformd.interpreter.executor.faults import Fault, WrongSize
from transformd.interpreter.executor.meter import ARRAY_OP
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.values import (
    Datum,
    Shape,
    assign,
    data_of,
    expand,
    mask_of,
    partial,
    require_shape,
    reshape,
    transpose,
)
from transformd.ir.core import DYNAMIC
from transformd.ir.dialects import linalg

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


class _Tiling:
    """The shapes between an unpacked tensor and its packed form."""

    def __init__(
        self, op: linalg.Pack | linalg.UnPack, tiles: Sequence[int], plain: Shape, packed: Shape
    ) -> None:
        if any(tile <= 0 for tile in tiles):
            raise Fault(f"has the tile size {min(tiles)}")
        tile_of = dict(zip(op.inner_dims_pos, tiles, strict=True))
        order, axes = op.outer_order, range(len(plain))
        outer = [-(-plain[axis] // tile_of.get(axis, 1)) for axis in order]
        for axis, count, fixed in zip(order, outer, op.packed.type.shape, strict=False):
            if fixed not in (count, DYNAMIC):  # so it is the unpacked size that must give way
                size, room = plain[axis], fixed * tile_of.get(axis, 1)
                message = f"has tiles for {room} elements along axis {axis}, whose size is {size}"
                raise WrongSize(message, size, room, ("unpacked", axis))
        require_shape(packed, (*outer, *tiles))
        counts = [outer[order.index(axis)] for axis in axes]
        self.padded = tuple(counts[axis] * tile_of.get(axis, 1) for axis in axes)
        self.split = [size for axis in axes for size in (counts[axis], tile_of.get(axis, 1))]
        inner = [*tile_of, *(axis for axis in axes if axis not in tile_of)]
        self.order = [*(2 * axis for axis in order), *(2 * axis + 1 for axis in inner)]
        self.plain = tuple(map(slice, plain))


@rule(linalg.Pack, cost=8 * ARRAY_OP)
def pack(op: linalg.Pack, machine: Machine) -> Run:
    tiles, nothing = machine.integers(op.tiles), machine.unset((), machine.dtype(op.result.type))

    def run(source: Datum, dest: Datum, *rest: Datum) -> Datum:
        tiling = _Tiling(op, tiles(), source.shape, dest.shape)
        machine.meter.allocate(op, dest.size, effort=3)
        if tiling.padded != source.shape:
            padding = nothing if op.padding_value is None else rest[0]
            source = assign(machine.copy(run, expand(padding, tiling.padded)), tiling.plain, source)
        return reshape(transpose(reshape(source, tiling.split), tiling.order), dest.shape)

    return run


@rule(linalg.UnPack, cost=8 * ARRAY_OP)
def unpack(op: linalg.UnPack, machine: Machine) -> Run:
    tiles = machine.integers(op.tiles)

    def run(source: Datum, dest: Datum, *rest: Datum) -> Datum:
        tiling = _Tiling(op, tiles(), dest.shape, source.shape)
        machine.meter.allocate(op, source.size, effort=3)
        spread = reshape(source, [tiling.split[axis] for axis in tiling.order])
        whole = reshape(transpose(spread, np.argsort(tiling.order).tolist()), tiling.padded)
        return whole[(*tiling.plain, ...)]

    return run


@rule(linalg.Softmax, cost=8 * ARRAY_OP)
def softmax(op: linalg.Softmax, machine: Machine) -> Run:
    axis, load, store = (
        op.dimension,
        loader(machine, op.input.type),
        storer(machine, op.output.type),
    )

    def run(source: Datum, dest: Datum) -> Datum:
        require_shape(dest.shape, source.shape)
        machine.meter.allocate(op, source.size, 8, 5)
        machine.note_reduction(source.shape[axis])
        contents = source[...]
        x = load(data_of(contents))
        powers = np.exp(x - x.max(axis, keepdims=True, initial=-np.inf))
        shares = store(powers / powers.sum(axis, keepdims=True))
        result = partial(shares, mask_of(contents).any(axis, keepdims=True))
        if op.results:
            return result
        dest[...] = result
        return None

    return run
