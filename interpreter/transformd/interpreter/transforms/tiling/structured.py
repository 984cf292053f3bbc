"""Tiles any linalg op that has indexing maps."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from transformd.interpreter.analysis.constants import constant_int
from transformd.interpreter.canonical.indices import affine_apply, as_value
from transformd.interpreter.canonical.shapes import dim, sizes_of, slice_of
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling.interface import Box, Tile, Tiling
from transformd.ir.core import AffineMap, Cloner, RankedTensorType, ShapedType, Value, VectorType
from transformd.ir.core.affine_expr import AffineExpr, Binary, Constant, Dim, Symbol
from transformd.ir.define import Mixed
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Point, Rewriter

_LAST_INDEX = Dim(0) - 1
_COUNT_UP_TO = Symbol(0) + 1


class StructuredTiling(Tiling[linalg.Structured]):
    def iterators(self) -> Sequence[str]:
        return self.op.iterators

    def check(self, sizes: Sequence[Mixed]) -> None:
        steps = [constant_int(size) for size in sizes]
        for number, map in enumerate(self.op.maps):
            for index in map.results:
                is_cut = any(steps[loop] != 0 for loop in index.dims)
                if is_cut and not (_never_falls(index) and _shifts_evenly(index, steps)):
                    raise CannotApply(
                        f"operand #{number} is indexed by `{index}`, so a tile would not read a "
                        "box that starts at its own offset: give the loops in that expression "
                        "size 0, or for a division, a multiple of the divisor"
                    )

    def domain(self, rw: Rewriter) -> list[Mixed]:
        sizes = [sizes_of(rw, value) if _is_sliced(value) else None for value in self.op.operands]
        known = self.op.static_loop_ranges
        return [
            found[axis] if (found := sizes[number]) else known[loop]
            for loop, (number, axis) in enumerate(self.op.loop_sources)
        ]

    def destinations(self, rw: Rewriter) -> list[Value]:
        return self.op.inits if self.op.results else []

    def tile(self, rw: Rewriter, box: Box, into: Sequence[Value]) -> Tile:
        op = self.op
        operands = [*op.inputs, *(into or op.inits)]
        lasts = last_indices(rw, box)
        boxes = [
            operand_box(rw, value, map, box, lasts) if self._needs_slice(number) else None
            for number, (value, map) in enumerate(zip(operands, op.maps, strict=True))
        ]
        tiles = [
            slice_of(rw, value, *part) if part else value
            for value, part in zip(operands, boxes, strict=True)
        ]
        types = [tile.type for tile in tiles[op.num_inputs :]] if op.results else []
        tiled = rw.insert(Cloner().clone(op, tiles, types))
        shift_indices(rw, tiled, box.offsets)
        return Tile(tiled, tiled.results, [t for t, part in zip(tiles, boxes, strict=True) if part])

    def result_box(self, rw: Rewriter, number: int, box: Box) -> Box:
        position = self.op.num_inputs + number
        lasts = last_indices(rw, box)
        return operand_box(rw, self.op.operands[position], self.op.maps[position], box, lasts)

    def _needs_slice(self, number: int) -> bool:
        value = self.op.operands[number]
        if number >= self.op.num_inputs and isinstance(value.type, RankedTensorType):
            return True
        return _is_sliced(value) and any(index.dims for index in self.op.maps[number].results)


def last_indices(rw: Rewriter, box: Box) -> list[Mixed]:
    return [
        size - 1 if isinstance(size, int) else affine_apply(rw, _LAST_INDEX, [size])
        for size in box.sizes
    ]


def operand_box(
    rw: Rewriter, value: Value, map: AffineMap, box: Box, lasts: Sequence[Mixed]
) -> Box:
    """The part of an operand that a box of the domain touches."""
    offsets: list[Mixed] = []
    sizes: list[Mixed] = []
    for axis, (start, end) in enumerate(_axis_maps(map)):
        if start is None:
            offsets.append(0)
            sizes.append(dim(rw, value, axis))
            continue
        offsets.append(affine_apply(rw, start, box.offsets))
        last = affine_apply(rw, end, lasts)
        sizes.append(
            max(last + 1, 0) if isinstance(last, int) else affine_apply(rw, _COUNT_UP_TO, [last])
        )
    return Box(offsets, sizes)


def shift_indices(rw: Rewriter, op: linalg.Structured, offsets: Sequence[Mixed]) -> None:
    """Makes each `linalg.index` of a tile give the index in the whole domain."""
    for index in op.payload if op.has_index_semantics else ():
        if isinstance(index, linalg.Index):
            _shift(rw, index, offsets[index.dim])


def _shift(rw: Rewriter, index: linalg.Index, offset: Mixed) -> None:
    with rw.at(Point.after(index), index.location):
        shifted = as_value(rw, affine_apply(rw, Dim(0) + Dim(1), [index.result, offset]))
    rw.replace_uses(index.result, shifted, lambda user: user is not shifted.op)


def _is_sliced(value: Value) -> bool:
    return isinstance(value.type, ShapedType) and not isinstance(value.type, VectorType)


@lru_cache(maxsize=1024)
def _axis_maps(map: AffineMap) -> list[tuple[AffineMap | None, AffineMap]]:
    """For each axis, the maps to a tile's offset and to its last index; None for the whole axis."""
    zeros = [Constant(0)] * map.num_dims
    return [
        (
            map.with_results([index - index.substitute(zeros)])
            if index.dims and _never_falls(index)
            else None,
            map.with_results([index]),
        )
        for index in map.results
    ]


def _never_falls(index: AffineExpr) -> bool:
    """Whether the last iteration of a box gives the largest index."""
    if not isinstance(index, Binary):
        return True
    if index.operator == "+":
        return _never_falls(index.lhs) and _never_falls(index.rhs)
    is_positive = isinstance(index.rhs, Constant) and index.rhs.value > 0
    return index.operator != "mod" and is_positive and _never_falls(index.lhs)


def _shifts_evenly(index: AffineExpr, steps: Sequence[int | None]) -> bool:
    """Whether moving on by a tile moves every index of the tile by the same amount."""
    starts = [Dim(loop) * (1 if step is None else step) for loop, step in enumerate(steps)]
    zeros = [Constant(0)] * len(steps)
    return all(
        (part.lhs.substitute(starts) - part.lhs.substitute(zeros)).known_divisor % part.rhs.value
        == 0
        for part in index.walk()
        if isinstance(part, Binary)
        and part.operator.endswith("div")
        and isinstance(part.rhs, Constant)
    )
