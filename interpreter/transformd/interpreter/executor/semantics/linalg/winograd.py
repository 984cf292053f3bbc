"""The three stages of a convolution by Winograd's method."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.analysis.winograd import Matrix, matrices
from transformd.interpreter.executor.elementwise import loader, storer
from transformd.interpreter.executor.meter import ARRAY_OP
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.values import (
    Array,
    Datum,
    data_of,
    mask_of,
    partial,
    require_shape,
    require_within,
)
from transformd.ir.dialects import linalg

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


def _in_basis(matrix: Matrix, tiles: Array, scale: int = 1) -> Array:
    """Transforms the first two axes, apart from one of size 1. For a mask, it tells what is hit."""
    factors = np.array([[float(entry * scale) for entry in row] for row in matrix]).astype(
        tiles.dtype
    )
    for axis in (0, 1):
        if tiles.shape[axis] != 1:
            tiles = np.moveaxis(np.tensordot(factors, tiles, (1, axis)), 0, axis)
    return tiles


def _image_tiles(image: Array, shape: tuple[int, ...], m: int) -> Array:
    rows, columns = (
        np.add.outer(np.arange(size), np.arange(count) * (1 if size == 1 else m))
        for size, count in zip(shape[:2], shape[2:4], strict=True)
    )
    for axis, indices in (1, rows), (2, columns):
        if indices.size:
            require_within(0, int(indices.max()), image.shape[axis], axis)
    return np.moveaxis(image[:, rows[:, None, :, None], columns[None, :, None, :]], 0, 4)


def _stage(op: linalg.Winograd, source: Array, output: Array) -> Array:
    m, r = op.m_and_r
    known = matrices(m, r)
    if isinstance(op, linalg.WinogradFilterTransform):
        return _in_basis(known.filter, source.transpose(1, 2, 3, 0))
    if isinstance(op, linalg.WinogradInputTransform):
        return _in_basis(known.input, _image_tiles(source, output.shape, m))
    tiles = _in_basis(known.output, source, known.scale).transpose(4, 2, 0, 3, 1, 5)
    batch, rows, height, columns, width, filters = tiles.shape
    require_shape(output.shape, (batch, rows * height, columns * width, filters))
    total: Array = output + tiles.reshape(output.shape)
    return total


@rule(
    linalg.WinogradFilterTransform,
    linalg.WinogradInputTransform,
    linalg.WinogradOutputTransform,
    cost=8 * ARRAY_OP,
)
def winograd(op: linalg.Winograd, machine: Machine) -> Run:
    type = op.results[0].type
    load, store = loader(machine, type), storer(machine, type)

    def run(source: Datum, output: Datum) -> Datum:
        machine.meter.allocate(op, max(source.size, output.size), 8, 12)
        # Terms far larger than the result cancel, which rounds as a long sum does.
        machine.note_reduction(1 << 14)
        result = _stage(op, load(data_of(source)), load(data_of(output)))
        require_shape(output.shape, result.shape)
        return partial(store(result), _stage(op, mask_of(source), mask_of(output)))

    return run
