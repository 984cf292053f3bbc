"""Packs a structured op: cuts some loops into tiles, and lays the operands out to match."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.bounds import provably_le
from transformd.interpreter.analysis.structured import contraction_dims
from transformd.interpreter.build.indices import affine_apply, affine_max, as_value
from transformd.interpreter.build.layouts import permuted, sorting_order
from transformd.interpreter.build.shapes import shaped_type, sizes_of
from transformd.interpreter.legality.added_iterations import AddsNothing
from transformd.interpreter.legality.extents import positive
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.generalization import generalize, interchange
from transformd.interpreter.transforms.packing.layouts import Layout
from transformd.interpreter.transforms.padding.fillers import constant, zero_of
from transformd.interpreter.transforms.reordering import by_tiles, require_order
from transformd.interpreter.transforms.tiling.empty_tiles import require_readable
from transformd.ir.core import DYNAMIC, AffineMap, RankedTensorType, Value
from transformd.ir.core.affine_expr import Dim, Symbol
from transformd.ir.core.dominance import Dominance
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Point, Rewriter

Tiles = dict[int, OpFoldResult]
"""The tile size of each loop that is packed, in the order of the loops."""


def pack(
    rewriter: Rewriter, op: linalg.Structured, sizes: Sequence[OpFoldResult]
) -> linalg.Generic:
    """Adds an innermost loop for each size that is not 0. Partial tiles are filled with zeros."""
    tiles = _tiles(sizes)
    _check(op, tiles)
    _require_legal(rewriter, op, tiles)
    rank = len(op.iterators)
    inner = {loop: Dim(rank + number) for number, loop in enumerate(tiles)}
    operands: list[Value] = []
    maps: list[AffineMap] = []
    layouts: list[Layout] = []
    with rewriter.at(Point.before(op), op.location):
        for value, map in zip(op.operands, op.maps, strict=True):
            loops = [loop for loop in tiles if loop in map.positions]
            axes = tuple([map.positions.index(loop) for loop in loops])
            layouts.append(Layout(len(map.results), axes, tuple([tiles[loop] for loop in loops])))
            operands.append(_pack_operand(rewriter, value, layouts[-1]) if loops else value)
            results = (*map.results, *(inner[loop] for loop in loops))
            maps.append(AffineMap(rank + len(tiles), map.num_symbols, results))
        count, iterators = op.num_inputs, (*op.iterators, *permuted(op.iterators, list(tiles)))
        body = rewriter.take_region(op.regions[0])
        new = linalg.Generic.of(operands[:count], operands[count:], maps, iterators, body)
        _join_indices(rewriter, rewriter.insert(new), tiles, rank)
        plain = [
            layout.unpack(rewriter, result, init).result if layout.axes else result
            for result, init, layout in zip(new.results, op.inits, layouts[count:], strict=False)
        ]
    rewriter.replace(op, plain)
    return new


def _tiles(sizes: Sequence[OpFoldResult]) -> Tiles:
    return {loop: size for loop, size in enumerate(sizes) if constant_int(size) != 0}


def _divides(tile: OpFoldResult, extent: int) -> bool:
    size = constant_int(tile)
    return size is not None and extent != DYNAMIC and extent % size == 0


def _needs_padding(value: Value, axis: int, tile: OpFoldResult) -> bool:
    """As in mlir-opt, a tensor with any unknown size gets a padding value."""
    type = shaped_type(value)
    return not (type.is_static and _divides(tile, type.shape[axis]))


def _check(op: linalg.Structured, tiles: Tiles) -> None:
    for loop, tile in tiles.items():
        if (size := constant_int(tile)) is not None and size < 0:
            raise CannotApply(f"the size for loop {loop} is {size}: give 0 to leave a loop whole")
        if isinstance(tile, Value) and not Dominance().is_available(tile, op):
            raise CannotApply(f"the size for loop {loop} is not computed before the op")
        for number, (value, map) in enumerate(zip(op.operands, op.maps, strict=True)):
            uses = [index for index in map.results if loop in index.dims]
            if not uses:
                continue
            if uses != [Dim(loop)]:
                raise CannotApply(
                    f"operand #{number} is indexed by {map.body}, where d{loop} is not one axis "
                    "of its own: give that loop the size 0"
                )
            if not isinstance(value.type, RankedTensorType):
                raise CannotApply(f"operand #{number} is not a tensor: pack before bufferizing")
            element = value.type.element
            if _needs_padding(value, map.positions.index(loop), tile) and not zero_of(element):
                raise CannotApply(f"operand #{number} needs padding, and '{element}' has no zero")


def _require_legal(rewriter: Rewriter, op: linalg.Structured, tiles: Tiles) -> None:
    extents = op.static_loop_ranges
    partial = [
        loop
        for loop, tile in tiles.items()
        if constant_int(tile) != 1 and not _divides(tile, extents[loop])
    ]
    for loop, tile in tiles.items():
        if isinstance(tile, Value) and constant_int(tile) is None:
            require(rewriter, positive(op, tile, f"the size for loop {loop}"))
    zeros = [zero_of(linalg.scalar_of(type)) for type in op.operand_types]
    require(rewriter, AddsNothing(op, partial, zeros))
    require_order(
        rewriter, op, by_tiles({loop: tiles.get(loop, 1) for loop in range(len(extents))})
    )


def _pack_operand(rewriter: Rewriter, value: Value, layout: Layout) -> Value:
    require_readable(rewriter, value)
    dest, element = layout.destination(rewriter, value), shaped_type(value).element
    cuts = zip(layout.axes, layout.tiles, strict=True)
    zero = zero_of(element) if any(_needs_padding(value, *cut) for cut in cuts) else None
    return layout.pack(
        rewriter, value, dest, constant(rewriter, zero, element) if zero else None
    ).result


def _join_indices(rewriter: Rewriter, op: linalg.Generic, tiles: Tiles, rank: int) -> None:
    """A packed loop now counts tiles, so its old index is `outer * tile + inner`."""
    for index in list(op.payload):
        if isinstance(index, linalg.Index) and index.dim in tiles:
            with rewriter.at(Point.before(index), index.location):
                loops = index.dim, rank + list(tiles).index(index.dim)
                parts = [rewriter.create(linalg.Index, dim=loop).result for loop in loops]
                joined = affine_apply(
                    rewriter, Dim(0) * Symbol(0) + Dim(1), [*parts, tiles[index.dim]]
                )
                rewriter.replace(index, [as_value(rewriter, joined)])


def _one_tile(rewriter: Rewriter, extent: OpFoldResult, multiple: int) -> OpFoldResult:
    """An empty loop gets a tile too, since the pack divides by it."""
    size = affine_apply(rewriter, Dim(0).ceildiv(Symbol(0)) * Symbol(0), [extent, multiple])
    if isinstance(size, int) or provably_le(1, extent):
        return size
    return affine_max(rewriter, AffineMap.identity(2), [size, multiple])


def pack_as_matmul(
    rewriter: Rewriter,
    op: linalg.Structured,
    sizes: Sequence[OpFoldResult],
    multiples: Sequence[int],
    places: Sequence[int],
) -> linalg.Generic | None:
    """Moves a matmul's m, n and k innermost and packs them. None if `op` holds no matmul.

    The lists are for m, n and k. `places` orders the three; a multiple that is not 0 asks for one
    tile, of the loop's extent rounded up to it.
    """
    dims = contraction_dims(op)
    if dims is None or not (dims.m and dims.n and dims.k):
        return None
    found = dims.m[-1], dims.n[-1], dims.k[-1]
    wanted = zip(found, sizes, multiples, strict=True)
    _check(op, {loop: n or size for loop, size, n in wanted if n or constant_int(size) != 0})
    outer = [loop for loop in range(len(op.iterators)) if loop not in found]
    by_place = sorting_order(places)
    order = [*outer, *permuted(found, by_place)]
    generic = generalize(rewriter, op)
    interchange(rewriter, generic, order)
    with rewriter.at(Point.before(generic), generic.location):
        shapes = [
            sizes_of(rewriter, value) if linalg.shape_of(value.type) else []
            for value in generic.operands
        ]
        tiles: list[OpFoldResult] = [0] * len(outer)
        for role, (number, axis) in zip(by_place, generic.loop_sources[len(outer) :], strict=True):
            step = multiples[role]
            tiles.append(_one_tile(rewriter, shapes[number][axis], step) if step else sizes[role])
    return pack(rewriter, generic, tiles)
