"""Lets a pack or unpack do the padding, slicing or transposing that stands next to it."""

from __future__ import annotations

from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.build.casts import replace_by_cast
from transformd.interpreter.build.layouts import padding_outside, permuted, sorting_order
from transformd.interpreter.build.shapes import empty_tensor, sizes_of
from transformd.interpreter.build.slices import all_equal
from transformd.interpreter.canonical.linalg.relayout import only_trims_padding
from transformd.interpreter.transforms.packing.layouts import Layout
from transformd.ir.core import DYNAMIC, Operation
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import linalg, tensor
from transformd.ir.dialects.slicing import without
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()


def _transposition(op: Operation | None) -> tuple[int, ...] | None:
    """The permutation, if `op` is a transpose or a generic that does the same."""
    if isinstance(op, linalg.Transpose):
        return op.permutation
    if not isinstance(op, linalg.Generic) or (op.num_inputs, len(op.operands)) != (1, 2):
        return None
    body, (read, written) = op.payload, op.maps
    if body.first is not body.last or body.terminator.operands != body.arguments[:1]:
        return None
    if read is written or not (read.is_permutation and written.is_permutation):
        return None
    return tuple(map(read.positions.index, written.positions))


def _adds_no_tile(op: linalg.Pack, pad: tensor.Pad) -> bool:
    """Whether the padding stays within the last tile of each tiled axis."""
    plain, packed = pad.result.type.shape, op.dest.type.shape
    for axis, tile in zip(op.inner_dims_pos, packed[len(plain) :], strict=True):
        count, high = packed[op.outer_order.index(axis)], constant_int(pad.high[axis])
        if high is None or high < 0 or DYNAMIC in (count, tile, plain[axis]):
            return False
        if count * tile - plain[axis] + high >= tile:
            return False
    return all_equal(pad.low, 0) and all_equal(without(pad.high, op.inner_dims_pos), 0)


@RULES.on(linalg.Pack)
def pack_of_pad(op: linalg.Pack, rewriter: Rewriter) -> bool:
    """pack(pad(x, v)) -> pack(x, v), if the pad only completes tiles"""
    pad = op.source.defined_by(tensor.Pad)
    if pad is None or pad.nofold or pad.padding_value is None or not _adds_no_tile(op, pad):
        return False
    if op.padding_value and as_mixed(op.padding_value) != as_mixed(pad.padding_value):
        return False
    new = Layout.of(op).pack(rewriter, pad.source, op.dest, padding_outside(rewriter, pad))
    rewriter.replace(op, new.results)
    return True


@RULES.on(tensor.ExtractSlice)
def slice_of_unpack(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """extract_slice(unpack(x)) -> unpack(x), if the slice drops less than a tile"""
    unpack = op.source.defined_by(linalg.UnPack)
    if unpack is None or not only_trims_padding(unpack, op):
        return False
    dest = empty_tensor(rewriter, op.sizes, op.result.type.element)
    replace_by_cast(rewriter, op, Layout.of(unpack).unpack(rewriter, unpack.source, dest).result)
    return True


@RULES.on(linalg.Transpose, linalg.Generic)
def transpose_of_relayout(op: linalg.Structured, rewriter: Rewriter) -> bool:
    """transpose(pack(x)) -> pack(x), if tiles stay innermost; transpose(unpack(x)) -> unpack(x)"""
    inner = op.operands[0].defined_by(linalg.Relayout) if op.operands else None
    if inner is None or (order := _transposition(op)) is None:
        return False
    if isinstance(inner, linalg.Pack):
        layout = Layout.of(inner).with_packed_axes(order)
        if layout is None:
            return False
        new = layout.pack_anew(rewriter, inner.source, inner.padding_value).result
    else:
        layout = Layout.of(inner).with_plain_axes(order)
        new = layout.unpack(rewriter, inner.source, op.inits[0]).result
    replace_by_cast(rewriter, op, new)
    return True


@RULES.on(linalg.Relayout)
def relayout_of_transpose(op: linalg.Relayout, rewriter: Rewriter) -> bool:
    """pack(transpose(x)) -> pack(x); unpack(transpose(x)) -> unpack(x), if tiles stay innermost"""
    inner = op.source.op
    if inner is None or (order := _transposition(inner)) is None:
        return False
    source, back = inner.operands[0], sorting_order(order)
    if permuted(linalg.shape_of(source.type), order) != op.source.type.shape:
        return False
    if isinstance(op, linalg.Pack):
        new = (
            Layout.of(op).with_plain_axes(back).pack_anew(rewriter, source, op.padding_value).result
        )
    else:
        layout = Layout.of(op).with_packed_axes(back)
        if layout is None:
            return False
        dest = empty_tensor(rewriter, sizes_of(rewriter, op.dest), op.dest.type.element)
        new = layout.unpack(rewriter, source, dest).result
    replace_by_cast(rewriter, op, new)
    return True
