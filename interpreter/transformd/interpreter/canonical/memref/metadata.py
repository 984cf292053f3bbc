"""Rules for the ops that read facts about a buffer."""

from __future__ import annotations

from transformd.interpreter.build.casts import skip_memref_casts
from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.shapes import as_index, as_operand
from transformd.interpreter.build.slices import StridedBox, inline_constants, sizes_known_from
from transformd.ir.core import DYNAMIC, MemRefType, Operation, Value
from transformd.ir.define import merge_mixed
from transformd.ir.dialects import bufferization, memref, tensor
from transformd.ir.dialects.layouts import layout_of
from transformd.ir.dialects.memref.constraints import Strided
from transformd.ir.rewrite import Point, Rewriter


def known_layout(type: MemRefType, box: StridedBox) -> StridedBox:
    """The offset, sizes and strides of a buffer, as numbers where its type or a constant tells."""
    layout = layout_of(type)
    typed = (layout.offset,), type.shape, layout.strides
    return StridedBox(
        *(
            sizes_known_from(inline_constants(entries, DYNAMIC + 1), (), numbers)
            for entries, numbers in zip(box, typed, strict=True)
        )
    )


def metadata_of(op: memref.ExtractStridedMetadata) -> StridedBox:
    return known_layout(
        op.source.type, StridedBox((op.offset,), tuple(op.sizes), tuple(op.strides))
    )


@folds.on(memref.Dim)
def dim_given_by_operand(op: memref.Dim, rewriter: Rewriter) -> Value | bool | None:
    """dim(alloc(sizes) or a view of sizes, i) -> sizes[i], and dim(cast(x)) -> dim(x)"""
    maker, axis = op.source.op, op.axis
    if maker is None or axis is None:
        return None
    if isinstance(maker, memref.AllocLike):
        return as_operand(maker.sizes[axis])
    if isinstance(maker, memref.View):
        return as_operand(merge_mixed(maker.result.type.shape, maker.sizes)[axis])
    if isinstance(maker, memref.SubView):
        return as_operand(maker.part_sizes[axis])
    return skip_memref_casts(op, rewriter)


@patterns.on(memref.Dim)
def dim_of_tensor(op: memref.Dim, rewriter: Rewriter) -> bool:
    """dim(to_buffer(t)) -> dim(t)"""
    maker = op.source.defined_by(bufferization.ToBuffer)
    if maker is None:
        return False
    rewriter.replace_with(op, tensor.Dim, source=maker.tensor, index=op.index)
    return True


@patterns.on(memref.Dim)
def dim_of_reshape(op: memref.Dim, rewriter: Rewriter) -> bool:
    """dim(reshape(x, shape), i) -> shape[i], loaded before the shape can change"""
    reshape = op.source.defined_by(memref.Reshape)
    if reshape is None or not _is_available(op.index, reshape, op):
        return False
    with rewriter.at(Point.after(reshape)):
        size = rewriter.create(memref.Load, memref=reshape.shape, indices=[op.index]).result
        rewriter.replace(op, [as_index(rewriter, size)])
    return True


def _is_available(value: Value, at: Operation, user: Operation) -> bool:
    """Whether `value` is surely defined before `at`, given that both come before `user`."""
    if value.block is at.block:
        return value.op is None or value.op.is_before(at)
    if user.block is at.block:
        return True
    home = value.block.region if value.block else None
    return any(outer.block and outer.block.region is home for outer in at.ancestors())


@folds.on(memref.AssumeAlignment)
def alignment_assumed_twice(op: memref.AssumeAlignment, rewriter: Rewriter) -> Value | None:
    """assume_alignment(assume_alignment(x, n), n) -> assume_alignment(x, n)"""
    inner = op.memref.defined_by(memref.AssumeAlignment)
    return op.memref if inner and inner.alignment == op.alignment else None


@patterns.on(memref.ExtractStridedMetadata)
def static_metadata(op: memref.ExtractStridedMetadata, rewriter: Rewriter) -> bool:
    """What the type tells becomes a constant, and metadata(cast(x)) -> metadata(x)"""
    changed = False
    known = [entry for entries in metadata_of(op) for entry in entries]
    for result, entry in zip(op.results[1:], known, strict=True):
        if result.uses and isinstance(entry, int):
            rewriter.replace_uses(result, index_constant(rewriter, entry))
            changed = True
    maker = op.source.defined_by(memref.Cast)
    if maker and Strided.accepts(maker.source.type):
        rewriter.set_operand(op, 0, maker.source)
        return True
    if changed:
        rewriter.modified(op)
    return changed
