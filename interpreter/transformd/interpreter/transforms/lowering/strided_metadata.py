"""Spells each view of a buffer as arithmetic on the offset, sizes and strides of its source."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce
from operator import mul
from typing import NamedTuple

from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.build.arithmetic import binary, select
from transformd.interpreter.build.indices import affine_apply, as_value
from transformd.interpreter.build.slices import sizes_known_from
from transformd.interpreter.canonical.memref.metadata import static_metadata
from transformd.ir.core import DYNAMIC, MemRefType, Value
from transformd.ir.core.affine_expr import AffineExpr, Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import arith, memref
from transformd.ir.dialects.layouts import is_plain, layout_of
from transformd.ir.dialects.memref.constraints import Strided
from transformd.ir.dialects.slicing import without
from transformd.ir.rewrite import Rewriter, RuleTable

RESOLVE = RuleTable()
"""Answers each `extract_strided_metadata` from the op behind it, and leaves the views."""
EXPAND = RuleTable(RESOLVE)
"""Also turns each subview and reshape into a `reinterpret_cast`."""

RESOLVE.on(memref.ExtractStridedMetadata, benefit=2)(static_metadata)

_View = memref.SubView | memref.ExpandShape | memref.CollapseShape
_PRODUCT = Symbol(0) * Symbol(1)


class Metadata(NamedTuple):
    base: Value
    offset: OpFoldResult
    sizes: Sequence[OpFoldResult]
    strides: Sequence[OpFoldResult]

    def known_from(self, type: MemRefType) -> Metadata:
        """With a number wherever the type has one."""
        layout = layout_of(type)
        return Metadata(
            self.base,
            self.offset if layout.offset == DYNAMIC else layout.offset,
            sizes_known_from(self.sizes, (), type.shape),
            sizes_known_from(self.strides, (), layout.strides),
        )


def extract_metadata(rewriter: Rewriter, buffer: Value) -> Metadata:
    """The results of a new `extract_strided_metadata`."""
    assert isinstance(buffer.type, MemRefType)
    op = memref.ExtractStridedMetadata(
        [buffer], memref.ExtractStridedMetadata.part_types(buffer.type)
    )
    base, offset, *rest = rewriter.insert(op).results
    return Metadata(base, offset, rest[: len(rest) // 2], rest[len(rest) // 2 :])


def _product(rewriter: Rewriter, factors: Sequence[OpFoldResult]) -> OpFoldResult:
    symbols: list[AffineExpr] = [Symbol(number) for number in range(len(factors))]
    return affine_apply(rewriter, reduce(mul, symbols), factors) if factors else 1


def _of_subview(rewriter: Rewriter, op: memref.SubView, whole: Metadata) -> Metadata:
    strides = [
        affine_apply(rewriter, _PRODUCT, pair)
        for pair in zip(op.strides, whole.strides, strict=True)
    ]
    start: AffineExpr = Symbol(0)
    operands = [whole.offset]
    for pair in zip(op.offsets, whole.strides, strict=True):
        start += Symbol(len(operands)) * Symbol(len(operands) + 1)
        operands += pair
    offset = affine_apply(rewriter, start, operands)
    return Metadata(whole.base, offset, op.part_sizes, without(strides, op.dropped_dims))


def _of_expansion(rewriter: Rewriter, op: memref.ExpandShape, whole: Metadata) -> Metadata:
    shape = op.result.type.shape
    if not op.reassociation:
        return whole._replace(sizes=shape, strides=[1] * len(shape))
    sizes: list[OpFoldResult] = []
    strides: list[OpFoldResult] = []
    for group, size, stride in zip(op.reassociation, whole.sizes, whole.strides, strict=True):
        parts = [shape[axis] for axis in group]
        if parts.count(DYNAMIC) > 1 or 0 in parts:  # The source's size does not tell these.
            stated = [op.output_shape[axis] for axis in group]
            sizes += stated
            strides += [_product(rewriter, [*stated[n + 1 :], stride]) for n in range(len(parts))]
            continue
        known = _known_product(parts)
        sizes += [
            affine_apply(rewriter, Symbol(0) // known, [size]) if part == DYNAMIC else part
            for part in parts
        ]
        for number in range(len(parts)):
            inner = parts[number + 1 :]
            if DYNAMIC in inner:
                step = Symbol(0) * _known_product(inner) // known * Symbol(1)
                strides.append(affine_apply(rewriter, step, [size, stride]))
            else:
                strides.append(affine_apply(rewriter, Symbol(0) * math.prod(inner), [stride]))
    return whole._replace(sizes=sizes, strides=strides)


def _known_product(sizes: Sequence[int]) -> int:
    return math.prod(size for size in sizes if size != DYNAMIC)


def _of_collapse(rewriter: Rewriter, op: memref.CollapseShape, whole: Metadata) -> Metadata:
    """A group steps as its last axis does. The stride of an axis of size 1 says nothing."""
    sizes: list[OpFoldResult] = []
    strides: list[OpFoldResult] = []
    for group, size in zip(op.reassociation, op.result.type.shape, strict=True):
        parts = [whole.sizes[axis] for axis in group]
        sizes.append(_product(rewriter, parts) if size == DYNAMIC else size)
        moving = [axis for axis in group if whole.sizes[axis] != 1]
        unknown = [axis for axis in group if isinstance(whole.strides[axis], Value)]
        axes = moving[-1:] if is_plain(op.src.type) else moving
        strides.append(_last_moving_stride(rewriter, whole, axes or (unknown or group)[:1]))
    return whole._replace(sizes=sizes, strides=strides)


def _last_moving_stride(rewriter: Rewriter, whole: Metadata, axes: Sequence[int]) -> OpFoldResult:
    """That of the last of `axes` whose size is not 1, which a `?` tells only at run time."""
    *outer, last = axes
    size, stride = as_mixed(whole.sizes[last]), whole.strides[last]
    if not outer or (isinstance(size, int) and size != 1):
        return stride
    other = _last_moving_stride(rewriter, whole, outer)
    if size == 1 or other == stride:
        return other
    lhs, rhs, yes, no = (as_value(rewriter, each) for each in (size, 1, other, stride))
    return select(rewriter, binary(rewriter, arith.CmpI, lhs, rhs, predicate="eq"), yes, no)


def _of_view(rewriter: Rewriter, op: _View, *, any_base: bool = False) -> Metadata:
    """With `any_base`, a buffer that is its own allocation may stand for its base of rank 0."""
    source, type = op.operands[0], op.operands[0].type
    assert isinstance(type, MemRefType)
    is_whole = isinstance(source.op, memref.AllocLike | memref.GetGlobal) and is_plain(type)
    if any_base and is_whole and type.is_static and 0 not in type.shape:
        whole = Metadata(source, 0, type.shape, layout_of(type).strides)
    else:
        whole = extract_metadata(rewriter, source).known_from(type)
    if isinstance(op, memref.SubView):
        part = _of_subview(rewriter, op, whole)
    elif isinstance(op, memref.ExpandShape):
        part = _of_expansion(rewriter, op, whole)
    else:
        part = _of_collapse(rewriter, op, whole)
    return part.known_from(op.result.type)


@EXPAND.on(memref.SubView, memref.ExpandShape, memref.CollapseShape)
def view_as_reinterpretation(op: _View, rewriter: Rewriter) -> bool:
    """view(m) -> reinterpret_cast(base of m, offset, sizes, strides)"""
    base, offset, sizes, strides = _of_view(rewriter, op, any_base=True)
    rewriter.replace_with(
        op,
        memref.ReinterpretCast,
        source=base,
        offsets=[offset],
        sizes=sizes,
        strides=strides,
        result=op.result.type,
    )
    return True


def _whole_buffer(
    rewriter: Rewriter, op: memref.ExtractStridedMetadata, sizes: Sequence[OpFoldResult]
) -> Metadata | None:
    """For a buffer that is its own allocation."""
    if not is_plain(op.source.type):
        return None
    strides = [_product(rewriter, sizes[axis:]) for axis in range(len(sizes), 0, -1)][::-1]
    base: Value = op.source
    if op.base_buffer.uses and base.type is not op.base_buffer.type:
        base = rewriter.create(
            memref.ReinterpretCast, source=base, offsets=[0], result=op.base_buffer.type
        ).result
    return Metadata(base, 0, sizes, strides)


def _resolve(rewriter: Rewriter, op: memref.ExtractStridedMetadata) -> Metadata | None:
    maker = op.source.op
    if isinstance(maker, _View):
        return _of_view(rewriter, maker)
    if isinstance(maker, memref.AllocLike):
        return _whole_buffer(rewriter, op, maker.sizes)
    if isinstance(maker, memref.GetGlobal):
        return _whole_buffer(rewriter, op, op.source.type.shape)
    if isinstance(maker, memref.ExtractStridedMetadata):
        return Metadata(op.source, 0, (), ())
    if maker is None or not maker.operands or not Strided.accepts(maker.operands[0].type):
        return None
    if isinstance(maker, memref.ReinterpretCast):
        base = extract_metadata(rewriter, maker.source).base
        return Metadata(base, maker.offsets[0], maker.sizes, maker.strides)
    if isinstance(maker, memref.AssumeAlignment):
        return extract_metadata(rewriter, maker.memref)
    if isinstance(maker, memref.MemorySpaceCast):
        found = extract_metadata(rewriter, maker.source)
        if not op.base_buffer.uses:
            return found
        cast = memref.MemorySpaceCast([found.base], [op.base_buffer.type])
        return found._replace(base=rewriter.insert(cast).results[0])
    return None


@RESOLVE.on(memref.ExtractStridedMetadata)
def metadata_from_maker(op: memref.ExtractStridedMetadata, rewriter: Rewriter) -> bool:
    """metadata(an allocation, a global or a view) -> what that op's operands tell"""
    found = _resolve(rewriter, op)
    if found is None:
        return False
    indices = [as_value(rewriter, each) for each in (found.offset, *found.sizes, *found.strides)]
    rewriter.replace(op, [found.base, *indices])
    return True


@RESOLVE.on(memref.ExtractAlignedPointerAsIndex)
def pointer_of_view(op: memref.ExtractAlignedPointerAsIndex, rewriter: Rewriter) -> bool:
    """pointer(subview(m) or reinterpret_cast(m)) -> pointer(m)"""
    view = op.source.op
    if not isinstance(view, memref.SubView | memref.ReinterpretCast):
        return False
    rewriter.set_operand(op, 0, view.source)
    return True
