"""Drops loops that run once and axes of size 1, by way of reshapes or of slices."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from itertools import pairwise

from transformd.interpreter.analysis.bounds import provably_equal
from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.analysis.value_bounds import Size
from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.build.layouts import collapse, expand, pad_with, padding_outside
from transformd.interpreter.build.rules import create_folded
from transformd.interpreter.build.shapes import (
    dim,
    empty_tensor,
    insert_slice,
    legal_offsets,
    shaped_type,
    sizes_of,
    slice_of,
)
from transformd.interpreter.transforms.tiling.empty_tiles import require_readable
from transformd.ir.core import DYNAMIC, AffineMap, MemRefType, RankedTensorType, Type, Value
from transformd.ir.core.affine_expr import AffineExpr, Constant, Dim
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import linalg, memref, tensor
from transformd.ir.dialects.layouts import is_plain
from transformd.ir.dialects.linalg.loop_bounds import loop_sources
from transformd.ir.dialects.reassociation import Groups
from transformd.ir.dialects.slicing import rank_reduction, without
from transformd.ir.rewrite import Point, Rewriter, RuleTable

_ZERO = Constant(0)


def _groups(rank: int, units: Collection[int]) -> Groups:
    """A unit axis joins the axis in front of it, or else the first that stays."""
    kept = without(range(rank), units)
    cuts = [0, *kept[1:], rank] if kept else []
    return tuple([tuple(range(start, end)) for start, end in pairwise(cuts)])


def _squeeze(rewriter: Rewriter, value: Value, units: Collection[int], by_slices: bool) -> Value:
    type = shaped_type(value)
    if not by_slices:
        if isinstance(type, RankedTensorType):  # to reshape a slice may take a copy
            require_readable(rewriter, value)
        return collapse(rewriter, value, _groups(type.rank, units))
    offsets = legal_offsets(rewriter, value, [0] * type.rank)
    sizes, strides = sizes_of(rewriter, value), [1] * type.rank
    box = {"source": value, "offsets": offsets, "sizes": sizes, "strides": strides}
    shape = without(type.shape, units)
    if isinstance(type, MemRefType):
        dropped = rank_reduction(type.shape, shape) or ()
        viewed = memref.SubView.view_type(type, offsets, sizes, strides, dropped)
        return rewriter.create(memref.SubView, result=viewed, **box).result
    return create_folded(rewriter, tensor.ExtractSlice, result=type.with_shape(shape), **box)


def _unsqueeze(
    rewriter: Rewriter, value: Value, like: Value, units: Collection[int], by_slices: bool
) -> Value:
    type = shaped_type(like)
    if by_slices:
        return insert_slice(rewriter, value, like, [0] * type.rank, sizes_of(rewriter, like))
    return expand(rewriter, value, _groups(type.rank, units), type)


def _can_lose_axes(type: Type) -> bool:
    if isinstance(type, MemRefType):
        return is_plain(type)
    return isinstance(type, RankedTensorType) and type.encoding is None


def drop_unit_loops(op: linalg.Generic, rewriter: Rewriter, *, by_slices: bool) -> bool:
    """generic(xs) -> unsqueeze(generic(squeeze(xs))), less each loop that runs once"""
    shapes = [linalg.shape_of(type) for type in op.operand_types]
    if not any(1 in shape for shape in shapes):
        return False
    once = [loop for loop, extent in enumerate(op.static_loop_ranges) if extent == 1]
    kept = without(range(len(op.iterators)), once)
    moved: list[AffineExpr] = [
        Dim(kept.index(loop)) if loop in kept else _ZERO for loop in range(len(op.iterators))
    ]
    maps: list[AffineMap] = []
    units: list[list[int]] = []
    for shape, old in zip(shapes, op.maps, strict=True):
        map = old.substitute(moved, (), len(kept), old.num_symbols)
        units.append([n for n, size in enumerate(shape) if size == 1 and map.results[n] is _ZERO])
        maps.append(map.with_results(without(map.results, units[-1])))
    if tuple(maps) == op.maps or loop_sources(tuple(maps)) is None:
        return False
    pairs = list(zip(op.operands, units, strict=True))
    if not all(_can_lose_axes(value.type) for value, axes in pairs if axes):
        return False
    spare = [_spare_axes(op, number, moved, kept) for number in range(len(pairs))]
    if any(spare[op.num_inputs :]):
        return False
    operands = [
        _squeeze(rewriter, value, axes, by_slices) if axes else value for value, axes in pairs
    ]
    for number, extents in enumerate(spare):
        if extents:
            operands[number] = _trim(rewriter, operands[number], extents, units[number])
    count, body = op.num_inputs, rewriter.take_region(op.regions[0])
    iterators = without(op.iterators, once)
    new = rewriter.insert(
        linalg.Generic.of(operands[:count], operands[count:], maps, iterators, body)
    )
    _renumber_indices(rewriter, new, kept)
    results = [
        _unsqueeze(rewriter, result, init, axes, by_slices) if axes else result
        for result, (init, axes) in zip(new.results, pairs[count:], strict=False)
    ]
    rewriter.replace(op, results)
    return True


def _spare_axes(
    op: linalg.Generic, number: int, moved: Sequence[AffineExpr], kept: Sequence[int]
) -> dict[int, Size]:
    """The axes of an operand that will follow one loop but may be longer, with its extent.

    So it is with an image that has rows past its only window.
    """
    found = {}
    for axis, old in enumerate(op.maps[number].results):
        new = old.substitute(moved)
        if isinstance(new, Dim) and not isinstance(old, Dim):
            source, along = op.loop_sources[kept[new.position]]
            extent = Size(op.operands[source], along)
            if not provably_equal(Size(op.operands[number], axis), extent):
                found[axis] = extent
    return found


def _trim(
    rewriter: Rewriter, value: Value, extents: dict[int, Size], units: Collection[int]
) -> Value:
    """`extents` numbers the axes as they were before the `units` were squeezed out."""
    sizes = sizes_of(rewriter, value)
    for axis, extent in extents.items():
        sizes[axis - sum(unit < axis for unit in units)] = dim(rewriter, extent.value, extent.axis)
    return slice_of(rewriter, value, [0] * len(sizes), sizes)


def _renumber_indices(rewriter: Rewriter, op: linalg.Generic, kept: Sequence[int]) -> None:
    for index in op.payload:
        if isinstance(index, linalg.Index) and index.dim in kept:
            rewriter.update(index, dim=kept.index(index.dim))
        elif isinstance(index, linalg.Index):
            with rewriter.at(Point.before(index)):
                rewriter.replace(index, [index_constant(rewriter, 0)])


def drop_unpadded_units(op: tensor.Pad, rewriter: Rewriter, *, by_slices: bool) -> bool:
    """pad(x) -> unsqueeze(pad(squeeze(x))), less each axis of size 1 that is not padded"""
    type = op.result.type
    rows = zip(op.source.type.shape, op.low, op.high, type.shape, strict=True)
    units = [axis for axis, row in enumerate(rows) if tuple(map(constant_int, row)) == (1, 0, 0, 1)]
    if not units or op.padding_value is None or not _can_lose_axes(op.source.type):
        return False
    source = _squeeze(rewriter, op.source, units, by_slices)
    shape = without(type.shape, units)
    # With literal amounts on a static axis, a pad's type may not say `?`.
    is_vague = [
        new == DYNAMIC != old for old, new in zip(op.source.type.shape, type.shape, strict=True)
    ]
    high, low = (
        without(
            [n if vague else as_mixed(n) for n, vague in zip(side, is_vague, strict=True)], units
        )
        for side in (op.high, op.low)
    )
    new = pad_with(
        rewriter, source, padding_outside(rewriter, op), shape, high, low, nofold=op.nofold
    ).result
    like: Value = op.result
    if by_slices:
        sizes = sizes_of(rewriter, new)
        for axis in units:
            sizes.insert(axis, 1)
        like = empty_tensor(rewriter, sizes, type.element)
    rewriter.replace(op, [_unsqueeze(rewriter, new, like, units, by_slices)])
    return True


def _table(*, by_slices: bool) -> RuleTable:
    table = RuleTable()
    table.on(linalg.Generic)(partial(drop_unit_loops, by_slices=by_slices))
    table.on(tensor.Pad)(partial(drop_unpadded_units, by_slices=by_slices))
    return table


VIA_RESHAPES = _table(by_slices=False)
VIA_SLICES = _table(by_slices=True)
