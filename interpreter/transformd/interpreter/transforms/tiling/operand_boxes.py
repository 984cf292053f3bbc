"""The parts of a structured op's operands that a tile touches.

This is apart from `StructuredTiling` so that it can be compiled, which a model cannot.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from transformd.interpreter.build.indices import affine_apply
from transformd.interpreter.build.shapes import dim, sizes_of, slice_of
from transformd.interpreter.transforms.tiling.interface import Box
from transformd.ir.core import AffineMap, RankedTensorType, ShapedType, Value, VectorType
from transformd.ir.core.affine_expr import AffineExpr, Binary, Constant, Dim, Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Rewriter

_LAST_INDEX = Dim(0) - 1
_COUNT_UP_TO = Symbol(0) + 1


def domain_of(
    rewriter: Rewriter, op: linalg.Structured, operands: Sequence[Value]
) -> list[OpFoldResult]:
    sizes = [sizes_of(rewriter, value) if _is_sliced(value) else None for value in operands]
    known = op.static_loop_ranges
    extents = [
        found[axis] if (found := sizes[number]) else known[loop]
        for loop, (number, axis) in enumerate(op.loop_sources)
    ]
    return [n if isinstance(n, int) else affine_apply(rewriter, Dim(0), [n]) for n in extents]


def sliced_operands(
    rewriter: Rewriter, op: linalg.Structured, box: Box, operands: Sequence[Value]
) -> tuple[list[Value], list[Value]]:
    lasts, maps = last_indices(rewriter, box), op.maps
    boxes = [
        operand_box(rewriter, value, maps[n], box, lasts) if _needs_slice(op, n) else None
        for n, value in enumerate(operands)
    ]
    tiles = [
        slice_of(rewriter, value, *part) if part else value
        for value, part in zip(operands, boxes, strict=True)
    ]
    return tiles, [tile for tile, part in zip(tiles, boxes, strict=True) if part]


def _needs_slice(op: linalg.Structured, number: int) -> bool:
    value = op.operands[number]
    if number >= op.num_inputs and isinstance(value.type, RankedTensorType):
        return True
    return _is_sliced(value) and any(index.dims for index in op.maps[number].results)


def last_indices(rewriter: Rewriter, box: Box) -> list[OpFoldResult]:
    return [
        size - 1 if isinstance(size, int) else affine_apply(rewriter, _LAST_INDEX, [size])
        for size in box.sizes
    ]


def operand_box(
    rewriter: Rewriter, value: Value, map: AffineMap, box: Box, lasts: Sequence[OpFoldResult]
) -> Box:
    """The part of an operand that a box of the domain touches."""
    offsets: list[OpFoldResult] = []
    sizes: list[OpFoldResult] = []
    for axis, (start, end) in enumerate(_axis_maps(map)):
        if start is None:
            offsets.append(0)
            sizes.append(dim(rewriter, value, axis))
            continue
        offsets.append(affine_apply(rewriter, start, box.offsets))
        last = affine_apply(rewriter, end, lasts)
        sizes.append(
            max(last + 1, 0)
            if isinstance(last, int)
            else affine_apply(rewriter, _COUNT_UP_TO, [last])
        )
    return Box(offsets, sizes)


def _is_sliced(value: Value) -> bool:
    return isinstance(value.type, ShapedType) and not isinstance(value.type, VectorType)


@lru_cache(maxsize=1024)
def _axis_maps(map: AffineMap) -> list[tuple[AffineMap | None, AffineMap]]:
    """For each axis, the maps to a tile's offset and to its last index; None for the whole axis."""
    zeros = [Constant(0)] * map.num_dims
    return [
        (
            map.with_results([index - index.substitute(zeros)])
            if index.dims and never_falls(index)
            else None,
            map.with_results([index]),
        )
        for index in map.results
    ]


def never_falls(index: AffineExpr) -> bool:
    """Whether the last iteration of a box gives the largest index."""
    if not isinstance(index, Binary):
        return True
    if index.operator == "+":
        return never_falls(index.lhs) and never_falls(index.rhs)
    is_positive = isinstance(index.rhs, Constant) and index.rhs.value > 0
    return index.operator != "mod" and is_positive and never_falls(index.lhs)
