"""Lays the operands of a matrix product out in blocks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from transformd.interpreter.analysis.bounds import constant_lower_bound, constant_upper_bound
from transformd.interpreter.analysis.structured import contraction_dims, is_contraction
from transformd.interpreter.analysis.value_bounds import Size
from transformd.interpreter.transforms.packing.iteration_space import pack_as_matmul
from transformd.interpreter.transforms.packing.transposition import transpose_packing
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Rewriter

_PLAIN_PRODUCTS = [
    [(0, 2), (2, 1), (0, 1)],
    [(2, 0), (2, 1), (0, 1)],
    [(0, 2), (1, 2), (0, 1)],
]


class Transposes(NamedTuple):
    """Of an operand: whether the order of its blocks is transposed, and whether each block is."""

    outer: bool
    inner: bool


def is_matrix_product(op: linalg.Structured) -> bool:
    if isinstance(op, linalg.Generic):
        return [map.positions for map in op.maps] in _PLAIN_PRODUCTS and is_contraction(op)
    return isinstance(op, linalg.Matmul) or (
        isinstance(op, linalg.BatchMatmul) and op.has_default_maps
    )


def blocks_are_full(op: linalg.Structured, sizes: Sequence[int]) -> bool:
    for (number, axis), size in zip(op.loop_sources[-3:], sizes, strict=True):
        extent = Size(op.operands[number], axis)
        most = constant_upper_bound(extent)
        if most is None or most != constant_lower_bound(extent) or most % size:
            return False
    return True


def pack_in_blocks(
    rewriter: Rewriter,
    op: linalg.Structured,
    sizes: Sequence[int],
    multiples: Sequence[int],
    places: Sequence[int],
    transposes: Sequence[Transposes],
) -> bool:
    """The lists are as for `pack_as_matmul`. `transposes` is for the two inputs."""
    generic = pack_as_matmul(rewriter, op, sizes, multiples, places)
    if generic is None:
        return False
    dims = contraction_dims(generic)
    assert dims
    for number, (rows, wanted) in enumerate(zip((dims.m, dims.k), transposes, strict=True)):
        pack, axes = generic.operands[number].op, generic.maps[number].positions
        assert isinstance(pack, linalg.Pack)
        batch = len(axes) - 4
        outer = _order((axes[batch] != rows[-2]) != wanted.outer)
        inner = _order((axes[batch + 2] != rows[-1]) != wanted.inner)
        outer = [*range(batch), *(batch + axis for axis in outer)]
        generic = transpose_packing(rewriter, pack, generic, outer, inner).op
    return True


def _order(is_swapped: bool) -> list[int]:
    return [1, 0] if is_swapped else [0, 1]
