"""Lowers `vector.transpose` to single moves, or to shuffles."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from transformd.interpreter.build.layouts import permuted
from transformd.interpreter.build.rules import create_folded
from transformd.interpreter.build.vectors import poison, vector_type
from transformd.interpreter.transforms.vector_patterns.emit import (
    extract,
    positions,
    shape_cast,
    shuffle,
    stacked,
    zeros,
)
from transformd.ir.core import F32, Value, VectorType
from transformd.ir.dialects import vector
from transformd.ir.dialects.vector import Extent, extents_of
from transformd.ir.rewrite import Rewriter, RuleTable

_BY_ELEMENT = RuleTable()
_BY_SHUFFLE = RuleTable(_BY_ELEMENT)
_BY_16X16 = RuleTable(_BY_SHUFFLE)
BY_STRATEGY = {
    "eltwise": _BY_ELEMENT,
    "llvmintr": _BY_ELEMENT,
    "shuffle_1d": _BY_SHUFFLE,
    "shuffle_16x16": _BY_16X16,
}
AVX2 = RuleTable()

Stage = Sequence[tuple[int, int, Sequence[int]]]
"""Makes new rows: each is a shuffle of two of the rows before."""


def _in_quads(width: int, picks: Sequence[int]) -> list[int]:
    """The same picks in each group of 4 lanes. Those from 4 up are of the second operand."""
    return [start + pick % 4 + pick // 4 * width for start in range(0, width, 4) for pick in picks]


def _quads(*picks: int) -> list[int]:
    """Whole groups of 4 lanes, numbered through both operands."""
    return [4 * pick + lane for pick in picks for lane in range(4)]


def _quad_transposes(rows: int, width: int) -> list[Stage]:
    """Transposes each 4x4 block in its place."""
    singles, pairs = ((0, 4, 1, 5), (2, 6, 3, 7)), ((0, 1, 4, 5), (2, 3, 6, 7))
    return [
        [(n, n + 1, _in_quads(width, picks)) for n in range(0, rows, 2) for picks in singles],
        [(n, n + 2, _in_quads(width, picks)) for n in range(rows) if n % 4 < 2 for picks in pairs],
    ]


_EVEN_ODD, _HALVES = (_quads(0, 2, 4, 6), _quads(1, 3, 5, 7)), (_quads(0, 2), _quads(1, 3))
_NETWORKS: dict[tuple[int, int], list[Stage]] = {
    (16, 16): [
        *_quad_transposes(16, 16),
        [(n, n + 4, lanes) for at in (0, 8) for lanes in _EVEN_ODD for n in range(at, at + 4)],
        [(n, n + 8, lanes) for lanes in _EVEN_ODD for n in range(8)],
    ],
    (4, 8): [*_quad_transposes(4, 8), [(n, n + 1, lanes) for lanes in _HALVES for n in (0, 2)]],
    (8, 8): [*_quad_transposes(8, 8), [(n, n + 4, lanes) for lanes in _HALVES for n in range(4)]],
}


def _matrix(op: vector.Transpose) -> tuple[int, int] | None:
    """The rows and columns of the source, if they are its only long axes and change places."""
    type = op.source.type
    match [axis for axis in op.permutation if type.shape[axis] > 1]:
        case [columns, rows] if rows < columns and not type.is_scalable:
            return type.shape[rows], type.shape[columns]
    return None


def _through_network(
    rewriter: Rewriter,
    op: vector.Transpose,
    shape: tuple[int, int],
    start: Callable[[Rewriter, VectorType], Value],
) -> None:
    flat = shape_cast(rewriter, op.source, [Extent(op.source.type.count)])
    matrix = shape_cast(rewriter, flat, map(Extent, shape))
    rows = [extract(rewriter, matrix, at) for at in range(shape[0])]
    for stage in _NETWORKS[shape]:
        rows = [
            shuffle(rewriter, rows[first], rows[second], lanes) for first, second, lanes in stage
        ]
    moved = stacked(rewriter, start(rewriter, vector_type(matrix)), rows.__getitem__)
    rewriter.replace(op, [shape_cast(rewriter, moved, extents_of(op.result.type))])


@AVX2.on(vector.Transpose, benefit=10)
def by_avx2_shuffles(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose(4x8 or 8x8 of f32) -> three rounds of the shuffles that AVX2 has"""
    shape = _matrix(op)
    if shape is None or shape not in ((4, 8), (8, 8)) or op.source.type.element is not F32:
        return False
    _through_network(rewriter, op, shape, zeros)
    return True


@_BY_16X16.on(vector.Transpose)
def by_avx512_shuffles(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose(16x16) -> four rounds of the shuffles that AVX-512 has"""
    if _matrix(op) != (16, 16):
        return False
    _through_network(rewriter, op, (16, 16), poison)
    return True


@_BY_SHUFFLE.on(vector.Transpose)
def by_one_shuffle(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose(matrix) -> shape_cast(shuffle(shape_cast(matrix)))"""
    if not (shape := _matrix(op)):
        return False
    rows, columns = shape
    rewriter.budget.reserve_output(rows * columns, op.location)
    flat = shape_cast(rewriter, op.source, [Extent(rows * columns)])
    moved = shuffle(
        rewriter, flat, flat, (i * columns + j for j in range(columns) for i in range(rows))
    )
    rewriter.replace(op, [shape_cast(rewriter, moved, extents_of(op.result.type))])
    return True


@_BY_ELEMENT.on(vector.Transpose)
def of_one_row_or_column(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose(1xn or nx1) -> shape_cast"""
    if op.permutation != (1, 0) or Extent(1) not in extents_of(op.source.type):
        return False
    rewriter.replace(op, [shape_cast(rewriter, op.source, extents_of(op.result.type))])
    return True


@_BY_ELEMENT.on(vector.Transpose)
def by_single_moves(op: vector.Transpose, rewriter: Rewriter) -> bool:
    """transpose(x) -> an extract and an insert for each position of the axes that move"""
    if op.source.type.is_scalable:
        return False
    moved = max((n + 1 for n, axis in enumerate(op.permutation) if axis != n), default=0)
    result = poison(rewriter, op.result.type)
    for at in positions(rewriter, op.source.type.shape[:moved]):
        part = create_folded(rewriter, vector.Extract, source=op.source, position=at)
        place = permuted(at, op.permutation[:moved])
        result = create_folded(rewriter, vector.Insert, value=part, dest=result, position=place)
    rewriter.replace(op, [result])
    return True
