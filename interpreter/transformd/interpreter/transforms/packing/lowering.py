"""Spells a pack or unpack as a pad or slice, a reshape and a transpose."""

from __future__ import annotations

from typing import NamedTuple

from transformd.interpreter.build.casts import cast_if_needed
from transformd.interpreter.build.indices import affine_apply
from transformd.interpreter.build.layouts import (
    collapse,
    expand,
    pad_with,
    permuted,
    sorting_order,
    transpose,
)
from transformd.interpreter.build.shapes import (
    dim,
    empty_tensor,
    insert_slice,
    legal_offsets,
    sizes_of,
    slice_of,
)
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.padding.fillers import constant, zero_of
from transformd.ir.core import DYNAMIC, Operation
from transformd.ir.core.affine_expr import Dim, Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import linalg, tensor
from transformd.ir.dialects.reassociation import Groups, collapsed_shape, groups_of
from transformd.ir.dialects.slicing import rank_reduction
from transformd.ir.rewrite import Rewriter


class LoweredPack(NamedTuple):
    pad: Operation
    expansion: Operation | None = None
    transpose: Operation | None = None


class LoweredUnPack(NamedTuple):
    empty: Operation | None
    transpose: Operation | None
    collapse: Operation | None
    slice: Operation | None


def _strip_mined(op: linalg.Relayout) -> tuple[tuple[int, ...], Groups]:
    """The order of the packed axes that puts each tile behind its count, and those pairs."""
    order = sorting_order([*op.outer_order, *op.inner_dims_pos])
    rank = op.unpacked.type.rank
    return order, groups_of(1 + (axis in op.inner_dims_pos) for axis in range(rank))


def _is_one_tile(op: linalg.Relayout) -> bool:
    """Whether the packed tensor is the plain one, padded, behind axes of size 1."""
    axes, counts = op.inner_dims_pos, op.packed.type.shape[: op.unpacked.type.rank]
    return axes == tuple(range(len(axes))) and all(count == 1 for count in counts)


def lower_pack(rewriter: Rewriter, op: linalg.Pack, *, insert_one_tile: bool) -> LoweredPack:
    """pack(x, y) -> transpose(expand_shape(pad(x)), y)"""
    packed, rank = op.dest.type, op.source.type.rank
    if DYNAMIC in packed.shape[rank:]:
        raise CannotApply("a tile size is not static: canonicalize first, if it is a constant")
    zero = zero_of(packed.element)
    if op.padding_value is None and zero is None:
        raise CannotApply(f"'{packed.element}' has no zero to pad with: give a padding_value")
    order, groups = _strip_mined(op)
    split = packed.with_shape(permuted(packed.shape, order))
    shape = collapsed_shape(split.shape, groups)
    high: list[OpFoldResult] = [0] * rank
    for axis, tile in zip(op.inner_dims_pos, op.tiles, strict=True):
        size, count = (
            dim(rewriter, op.source, axis),
            dim(rewriter, op.dest, op.outer_order.index(axis)),
        )
        high[axis] = affine_apply(rewriter, Dim(0) * Symbol(0) - Dim(1), [count, size, tile])
    padding = op.padding_value
    if padding is None:
        assert zero
        padding = constant(rewriter, zero, packed.element)
    known = tensor.Pad.padded_type(op.source.type, [0] * rank, high).shape
    pad = pad_with(rewriter, op.source, padding, tuple(map(max, shape, known)), high)
    padded = cast_if_needed(rewriter, pad.result, pad.result.type.with_shape(shape))
    if insert_one_tile and _is_one_tile(op) and rank_reduction(packed.shape, shape) is not None:
        rewriter.replace(
            op, [insert_slice(rewriter, padded, op.dest, [0] * packed.rank, packed.shape)]
        )
        return LoweredPack(pad)
    expanded = expand(rewriter, padded, groups, split)
    moved = transpose(rewriter, expanded, op.dest, sorting_order(order))
    rewriter.replace(op, moved.results)
    return LoweredPack(pad, expanded.op, moved)


def lower_unpack(rewriter: Rewriter, op: linalg.UnPack, *, extract_one_tile: bool) -> LoweredUnPack:
    """unpack(x, y) -> copy(extract_slice(collapse_shape(transpose(x))), y)"""
    packed, plain = op.source.type, op.dest.type
    if extract_one_tile and _is_one_tile(op) and len(op.tiles) == plain.rank:
        part = rewriter.replace_with(
            op,
            tensor.ExtractSlice,
            source=op.source,
            offsets=legal_offsets(rewriter, op.source, [0] * packed.rank),
            sizes=[*[1] * plain.rank, *sizes_of(rewriter, op.dest)],
            strides=[1] * packed.rank,
            result=plain,
        )
        return LoweredUnPack(None, None, None, part)
    order, groups = _strip_mined(op)
    empty = empty_tensor(rewriter, permuted(sizes_of(rewriter, op.source), order), packed.element)
    moved = transpose(rewriter, op.source, empty, order)
    padded = collapse(rewriter, moved.results[0], groups)
    trimmed = slice_of(rewriter, padded, [0] * plain.rank, sizes_of(rewriter, op.dest))
    rewriter.replace_with(op, linalg.Copy, inputs=[trimmed], outputs=[op.dest])
    return LoweredUnPack(empty.op, moved, padded.op, trimmed.op)
