"""Rules for casts, subviews and the other views of a buffer."""

from __future__ import annotations

from transformd.interpreter.build.casts import cast, replace_by_cast, skip_memref_casts, uncast
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.shapes import shaped_type
from transformd.interpreter.build.slices import (
    StridedBox,
    all_equal,
    has_constant_operand,
    inline_constants,
    more_static_box,
)
from transformd.interpreter.canonical.memref.metadata import known_layout, metadata_of
from transformd.ir.core import DYNAMIC, MemRefType, StridedLayoutAttr, Value
from transformd.ir.define import merge_mixed, split_mixed
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import memref
from transformd.ir.dialects.layouts import is_plain, layout_of, with_layout
from transformd.ir.dialects.slicing import static_shape
from transformd.ir.rewrite import Rewriter


@folds.on(memref.Cast)
def cast_of_cast(op: memref.Cast, rewriter: Rewriter) -> bool:
    """cast(cast(x)) -> cast(x), for a ranked x"""
    inner = op.source.defined_by(memref.Cast)
    return (
        inner is not None
        and op.converts(inner.source.type, op.result.type)
        and skip_memref_casts(op, rewriter)
    )


@folds.on(memref.MemorySpaceCast)
def space_cast_of_space_cast(op: memref.MemorySpaceCast, rewriter: Rewriter) -> bool:
    """memory_space_cast(memory_space_cast(x)) -> memory_space_cast(x)"""
    inner = op.source.defined_by(memref.MemorySpaceCast)
    if inner:
        rewriter.set_operand(op, 0, inner.source)
    return inner is not None


@folds.on(memref.SubView)
def subview_of_everything(op: memref.SubView, rewriter: Rewriter) -> Value | None:
    """subview(x, all of x) -> x"""
    source, type = op.source, op.result.type
    if source.type is not type:
        return None
    layout = layout_of(type)
    if type.is_static and DYNAMIC not in (layout.offset, *layout.strides):
        return source
    inner = source.defined_by(memref.SubView)
    is_whole = (
        inner and inner.sizes == op.sizes and all_equal(op.offsets, 0) and all_equal(op.strides, 1)
    )
    return source if is_whole else None


@patterns.on(memref.SubView)
def subview_of_constant_box(op: memref.SubView, rewriter: Rewriter) -> bool:
    """subview(x, constants) -> cast(subview(x, numbers))"""
    box = more_static_box(op, op.source.type.shape)
    if box is None:
        return False
    _review(rewriter, op, op.source, box)
    return True


@patterns.on(memref.SubView)
def subview_of_cast(op: memref.SubView, rewriter: Rewriter) -> bool:
    """subview(cast(x)) -> cast(subview(x))"""
    source = uncast(op.source)
    if (
        source is None
        or has_constant_operand(op)
        or not StridedBox.of(op).fits(shaped_type(source).shape)
    ):
        return False
    _review(rewriter, op, source, StridedBox.of(op))
    return True


def _review(rewriter: Rewriter, op: memref.SubView, source: Value, box: StridedBox) -> None:
    assert isinstance(source.type, MemRefType)
    type = op.view_type(source.type, *box, op.dropped_dims)
    new = rewriter.create(memref.SubView, source=source, result=type, **box._asdict())
    rewriter.replace(op, [cast(rewriter, new.result, op.result.type)])


@patterns.on(memref.SubView)
def subview_as_cast(op: memref.SubView, rewriter: Rewriter) -> bool:
    """subview(x, all of x) -> cast(x)"""
    type = op.source.type
    if type.rank != op.result.type.rank or not StridedBox.of(op).is_all_of(type.shape):
        return False
    replace_by_cast(rewriter, op, op.source)
    return True


@folds.on(memref.ReinterpretCast)
def reinterpret_of_view(op: memref.ReinterpretCast, rewriter: Rewriter) -> Value | bool | None:
    """reinterpret_cast(view of x) -> reinterpret_cast(x), and to x's own static type -> x"""
    maker, type = op.source.op, op.result.type
    if isinstance(maker, memref.ReinterpretCast | memref.Cast) or (
        isinstance(maker, memref.SubView) and all_equal(maker.offsets, 0)
    ):
        rewriter.set_operand(op, 0, maker.source)
        return True
    is_same = op.source.type is type and type.is_static and op.offsets == (0,)
    if not is_same:
        return None
    layout = layout_of(type)
    return op.source if DYNAMIC not in (layout.offset, *layout.strides) else None


@patterns.on(memref.ReinterpretCast)
def reinterpret_of_metadata(op: memref.ReinterpretCast, rewriter: Rewriter) -> bool:
    """reinterpret_cast(base of x) -> reinterpret_cast(x), or cast(x) if it has x's own metadata"""
    parts = op.source.defined_by(memref.ExtractStridedMetadata)
    if parts is None:
        return False
    if metadata_of(parts) == known_layout(op.result.type, StridedBox.of(op)):
        replace_by_cast(rewriter, op, parts.source)
    else:
        rewriter.set_operand(op, 0, parts.source)
    return True


@patterns.on(memref.ReinterpretCast)
def reinterpret_with_constants(op: memref.ReinterpretCast, rewriter: Rewriter) -> bool:
    """reinterpret_cast(x, constants) -> cast(reinterpret_cast(x, numbers))"""
    box = known_layout(op.result.type, StridedBox.of(op))
    if box == StridedBox.of(op) or any(
        isinstance(n, int) and n < 0 for n in box.offsets + box.sizes
    ):
        return False
    (offset,), shape, strides = map(static_shape, box)
    type = with_layout(op.result.type, shape, StridedLayoutAttr(strides, offset))
    new = rewriter.create(memref.ReinterpretCast, source=op.source, result=type, **box._asdict())
    rewriter.replace(op, [cast(rewriter, new.result, op.result.type)])
    return True


@folds.on(memref.Transpose)
def transpose_of_transpose(op: memref.Transpose, rewriter: Rewriter) -> Value | bool | None:
    """transpose(x, identity) -> x, and transpose(transpose(x, p), q) -> transpose(x, q after p)"""
    if op.permutation.is_identity and op.source.type is op.result.type:
        return op.source
    inner = op.source.defined_by(memref.Transpose)
    if inner:
        rewriter.update(
            op, source=inner.source, permutation=op.permutation.compose(inner.permutation)
        )
    return inner is not None


@folds.on(memref.View)
def view_of_everything(op: memref.View, rewriter: Rewriter) -> Value | None:
    """view(x, 0) -> x, if both have the same static type"""
    type = op.result.type
    is_same = op.source.type is type and type.is_static and constant_int(op.byte_shift) == 0
    return op.source if is_same else None


@patterns.on(memref.View)
def view_of_constant_size(op: memref.View, rewriter: Rewriter) -> bool:
    """view(x, constants) -> cast(view(x))"""
    type = op.result.type
    shape, sizes = split_mixed(inline_constants(merge_mixed(type.shape, op.sizes)))
    if shape == type.shape:
        return False
    new = rewriter.create(
        memref.View,
        source=op.source,
        byte_shift=op.byte_shift,
        sizes=sizes,
        result=type.with_shape(shape),
    )
    replace_by_cast(rewriter, op, new.result)
    return True


@patterns.on(memref.View)
def view_of_cast(op: memref.View, rewriter: Rewriter) -> bool:
    """view(cast(alloc)) -> view(alloc)"""
    maker = op.source.defined_by(memref.Cast)
    alloc = maker.source.defined_by(memref.Alloc) if maker else None
    if alloc is None or not is_plain(alloc.memref.type):
        return False
    rewriter.replace_with(
        op,
        memref.View,
        source=alloc.memref,
        byte_shift=op.byte_shift,
        sizes=op.sizes,
        result=op.result.type,
    )
    return True
