"""Spells a pack or unpack of one tile as a transpose between slices."""

from __future__ import annotations

from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.build.casts import cast_if_needed
from transformd.interpreter.build.indices import affine_apply
from transformd.interpreter.build.layouts import pad_with, permuted, sorting_order, transpose
from transformd.interpreter.build.shapes import (
    dim,
    empty_tensor,
    insert_slice,
    legal_offsets,
    slice_of,
)
from transformd.ir.core import DYNAMIC, Value
from transformd.ir.core.affine_expr import Dim
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import linalg, tensor
from transformd.ir.dialects.slicing import rank_reduction, static_shape, without
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()


def _tile_counts(op: linalg.Relayout) -> dict[int, int] | None:
    """The outer size for each plain axis, in the packed order, if each tiled one has one tile."""
    counts = dict(zip(op.outer_order, op.packed.type.shape, strict=False))
    return counts if all(counts[axis] == 1 for axis in op.inner_dims_pos) else None


def _whole_tile(rewriter: Rewriter, op: linalg.Pack, sizes: dict[int, OpFoldResult]) -> Value:
    """The source with each tiled axis as long as `sizes` says, by padding or by a cast."""
    old = op.source.type
    shape = static_shape([sizes.get(axis, size) for axis, size in enumerate(old.shape)])
    if op.padding_value is None:
        return cast_if_needed(rewriter, op.source, old.with_shape(shape))
    high: list[OpFoldResult] = [0] * old.rank
    for axis in sorted(sizes):
        high[axis] = affine_apply(
            rewriter, Dim(0) - Dim(1), [sizes[axis], dim(rewriter, op.source, axis)]
        )
    return pad_with(rewriter, op.source, op.padding_value, shape, high).result


@RULES.on(linalg.Pack)
def pack_one_tile(op: linalg.Pack, rewriter: Rewriter) -> bool:
    """pack(x, y) -> insert_slice(transpose(pad(x)), y)"""
    counts, tiled, shape = _tile_counts(op), op.inner_dims_pos, op.source.type.shape
    if counts is None:
        return False
    wide = [axis for axis, count in counts.items() if count != 1]
    if wide != sorted(wide):
        return False
    sizes: dict[int, OpFoldResult] = {
        axis: as_mixed(tile) if op.padding_value or shape[axis] == DYNAMIC else shape[axis]
        for axis, tile in zip(tiled, op.tiles, strict=True)
    }
    source = _whole_tile(rewriter, op, sizes)
    untiled = without(range(len(shape)), tiled)
    sizes |= {axis: dim(rewriter, source, axis) for axis in untiled}
    box: list[OpFoldResult] = [1 if axis in tiled else sizes[axis] for axis in op.outer_order]
    box += [sizes[axis] for axis in tiled]
    order = [*untiled, *tiled]
    if rank_reduction(static_shape(box), static_shape([sizes[axis] for axis in order])) is None:
        order[: len(untiled)] = [axis for axis in op.outer_order if axis not in tiled]
    init = empty_tensor(rewriter, [sizes[axis] for axis in order], op.source.type.element)
    moved = transpose(rewriter, source, init, order).results[0]
    rewriter.replace(op, [insert_slice(rewriter, moved, op.dest, [0] * len(box), box)])
    return True


@RULES.on(linalg.UnPack)
def unpack_one_tile(op: linalg.UnPack, rewriter: Rewriter) -> bool:
    """unpack(x, y) -> insert_slice(extract_slice(transpose(extract_slice(x))), y)"""
    counts, type = _tile_counts(op), op.source.type
    if counts is None:
        return False
    box = [*(dim(rewriter, op.source, axis) for axis in range(len(counts))), *op.tiles]
    units = [position for position, count in enumerate(counts.values()) if count == 1]
    sizes, axes = without(box, units), without([*counts, *op.inner_dims_pos], units)
    tile = rewriter.create(
        tensor.ExtractSlice,
        source=op.source,
        offsets=legal_offsets(rewriter, op.source, [0] * type.rank),
        sizes=box,
        strides=[1] * type.rank,
        result=type.with_shape(static_shape(sizes)),
    )
    order = sorting_order(axes)
    init = empty_tensor(rewriter, permuted(sizes, order), type.element)
    moved = transpose(rewriter, tile.result, init, order).results[0]
    wanted = [dim(rewriter, op.dest, axis) if axis in axes else 1 for axis in range(len(counts))]
    trimmed = slice_of(rewriter, moved, [0] * len(axes), permuted(wanted, sorted(axes)))
    rewriter.replace(op, [insert_slice(rewriter, trimmed, op.dest, [0] * len(wanted), wanted)])
    return True
