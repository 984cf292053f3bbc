"""Tiles `linalg.pack` by whole inner tiles, and `linalg.unpack` by elements of its result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from transformd.interpreter.build.indices import (
    affine_apply,
    affine_max,
    affine_min,
    as_value,
    composed_apply,
)
from transformd.interpreter.build.rules import create_folded
from transformd.interpreter.build.shapes import empty_tensor, sizes_of, slice_of
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling.interface import Box, Tile, Tiling
from transformd.ir.core import AffineMap, Value
from transformd.ir.core.affine_expr import Constant, Dim, Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.define.interface import model_for
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, arith, linalg
from transformd.ir.rewrite import Rewriter

_TIMES = Dim(0) * Symbol(0)
_QUOTIENT = Dim(0) // Symbol(0)
_MINUS = Dim(0) - Dim(1)


def _inner_tiles(op: linalg.Relayout) -> dict[int, OpFoldResult]:
    return dict(zip(op.inner_dims_pos, op.tiles, strict=True))


@model_for(linalg.Pack)
class PackTiling(Tiling[linalg.Pack]):
    def extents(self) -> Sequence[int]:
        return self.op.dest.type.shape[: self.op.source.type.rank]

    def idles_when_empty(self, loop: int) -> bool:
        return True

    def domain(self, rewriter: Rewriter) -> list[OpFoldResult]:
        return sizes_of(rewriter, self.op.dest)[: self.op.source.type.rank]

    def tile(self, rewriter: Rewriter, box: Box, into: Sequence[Value]) -> Tile:
        op, tiles = self.op, _inner_tiles(self.op)
        offsets, sizes = [], []
        for axis, extent in enumerate(sizes_of(rewriter, op.source)):
            loop = op.outer_order.index(axis)
            offset, size = box.offsets[loop], box.sizes[loop]
            if axis in tiles:
                offset = affine_apply(rewriter, _TIMES, [offset, tiles[axis]])
                size = affine_apply(rewriter, _TIMES, [size, tiles[axis]])
            if op.padding_value:
                rest = affine_apply(rewriter, _MINUS, [extent, offset])
                size = affine_min(rewriter, AffineMap.identity(2), [size, rest])
                if _may_be_empty(box.sizes[loop]):  # an idle thread may start past the end
                    size = affine_max(rewriter, AffineMap.identity(2), [0, size])
            offsets.append(offset)
            sizes.append(size)
        source = slice_of(rewriter, op.source, offsets, sizes)
        slices = [source, slice_of(rewriter, into[0], *_with_inner_tiles(rewriter, box, into[0]))]
        return self.on_slices(rewriter, [*slices, *op.operands[2:]], slices)

    def result_box(self, rewriter: Rewriter, number: int, box: Box) -> Box:
        return _with_inner_tiles(rewriter, box, self.op.dest)

    def check_result(self, number: int, wanted: Box) -> None:
        rank = self.op.source.type.rank
        inner = zip(wanted.offsets[rank:], wanted.sizes[rank:], self.op.tiles, strict=True)
        for offset, size, tile in inner:
            known = constant_int(size)
            is_whole = size is tile or (known is not None and known == constant_int(tile))
            if constant_int(offset) != 0 or not is_whole:
                raise CannotApply("the slice cuts through an inner tile of the pack")

    def box_for_result(
        self, rewriter: Rewriter, number: int, wanted: Box, into: Sequence[Value]
    ) -> Box:
        rank = self.op.source.type.rank
        return Box(wanted.offsets[:rank], wanted.sizes[:rank])


def _with_inner_tiles(rewriter: Rewriter, box: Box, packed: Value) -> Box:
    inner = sizes_of(rewriter, packed)[len(box.sizes) :]
    return Box([*box.offsets, *[0] * len(inner)], [*box.sizes, *inner])


class _Cover(NamedTuple):
    """The inner tiles that hold a span of one axis; the span starts `skip` elements into them."""

    first: OpFoldResult
    tile_count: OpFoldResult
    skip: OpFoldResult
    length: OpFoldResult
    is_aligned: bool


@model_for(linalg.UnPack)
class UnPackTiling(Tiling[linalg.UnPack]):
    def extents(self) -> Sequence[int]:
        return self.op.dest.type.shape

    def idles_when_empty(self, loop: int) -> bool:
        return True

    def domain(self, rewriter: Rewriter) -> list[OpFoldResult]:
        return sizes_of(rewriter, self.op.dest)

    def check_result(self, number: int, wanted: Box) -> None:
        """Any box will do."""

    def tile(self, rewriter: Rewriter, box: Box, into: Sequence[Value]) -> Tile:
        op, tiles = self.op, _inner_tiles(self.op)
        covers = [
            _cover(rewriter, offset, size, tiles[axis])
            if axis in tiles
            else _Cover(offset, size, 0, size, True)
            for axis, (offset, size) in enumerate(zip(*box, strict=True))
        ]
        outer = [covers[axis] for axis in op.outer_order]
        source = slice_of(
            rewriter,
            op.source,
            [*(cover.first for cover in outer), *[0] * len(tiles)],
            [*(cover.tile_count for cover in outer), *op.tiles],
        )
        if all(cover.is_aligned for cover in covers):
            slices = [source, slice_of(rewriter, into[0], *box)]
            return self.on_slices(rewriter, [*slices, *op.operands[2:]], slices)
        scratch = empty_tensor(rewriter, [cover.length for cover in covers], op.dest.type.element)
        made = self.on_slices(rewriter, [source, scratch, *op.operands[2:]], [source])
        wanted = slice_of(rewriter, made.values[0], [cover.skip for cover in covers], box.sizes)
        return made._replace(values=[wanted])


def _may_be_empty(size: OpFoldResult) -> bool:
    """Whether it is clamped at 0, as the size of a thread's tile is where it may have no work."""
    return isinstance(size, Value) and isinstance(size.op, affine.Max)


def _cover(
    rewriter: Rewriter, offset: OpFoldResult, size: OpFoldResult, tile: OpFoldResult
) -> _Cover:
    width, most = constant_int(tile), _nominal_size(size)
    may_be_empty = _may_be_empty(size)
    from transformd.interpreter.analysis.sweeps import known_divisor

    if width and most is not None and most % width == known_divisor(offset) % width == 0:
        first = affine_apply(rewriter, _QUOTIENT, [offset, tile])
        is_one = most == width and not may_be_empty
        count = 1 if is_one else affine_apply(rewriter, Dim(0).ceildiv(Symbol(0)), [size, tile])
        return _Cover(first, count, 0, size, True)
    first, skip = _divide(rewriter, offset, tile)
    end = affine_apply(rewriter, Dim(0) + Dim(1), [offset, size])
    last, _ = _divide(rewriter, affine_apply(rewriter, _MINUS, [end, 1]), tile)
    count = affine_apply(
        rewriter, Dim(0) + Dim(1), [affine_apply(rewriter, _MINUS, [last, first]), 1]
    )
    if may_be_empty:  # or an idle thread would unpack the tile that its offset lies in
        count = affine_min(rewriter, AffineMap.identity(2), [count, size])
    length = create_folded(
        rewriter, arith.MulI, lhs=as_value(rewriter, count), rhs=as_value(rewriter, tile)
    )
    return _Cover(first, count, skip, length, False)


def _nominal_size(size: OpFoldResult) -> int | None:
    """An upper bound: for a tile that may be partial, the size of a whole one."""
    clipped = size.defined_by(affine.Min) if isinstance(size, Value) else None
    limits = [n.value for n in clipped.map.results if isinstance(n, Constant)] if clipped else []
    from transformd.interpreter.analysis.bounds import constant_upper_bound

    return min(limits) if limits else constant_upper_bound(size)


def _divide(rewriter: Rewriter, index: OpFoldResult, by: OpFoldResult) -> tuple[Value, Value]:
    pair = [as_value(rewriter, index), as_value(rewriter, by)]
    return composed_apply(rewriter, _QUOTIENT, pair), composed_apply(
        rewriter, Dim(0) % Symbol(0), pair
    )
