"""Rules for extract_slice, insert_slice and parallel_insert_slice."""

from __future__ import annotations

from itertools import dropwhile

from transformd.interpreter.build.casts import cast_if_needed, replace_by_cast, uncast
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.shapes import shaped_type
from transformd.interpreter.build.slices import (
    StridedBox,
    has_constant_operand,
    more_static_box,
    sizes_known_from,
)
from transformd.ir.core import DYNAMIC, RankedTensorType, Type, Value
from transformd.ir.core.traits import ConstantLike
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import tensor
from transformd.ir.dialects.slicing import box_of, new_slice, rank_reduction, static_shape, without
from transformd.ir.rewrite import Point, Rewriter


@folds.on(tensor.ExtractSlice)
def slice_already_there(op: tensor.ExtractSlice, rewriter: Rewriter) -> Value | None:
    """extract_slice(x, all of x) -> x, and extract_slice(insert_slice(x, box), box) -> x"""
    source, type = op.source, op.result.type
    if source.type is type and type.is_static and StridedBox.of(op).is_all_of(type.shape):
        return source
    insert = source.defined_by(tensor.InsertSlice)
    if insert and insert.source.type is type and box_of(insert) == box_of(op):
        return insert.source
    return None


@patterns.on(tensor.ExtractSlice, behind=ConstantLike)
def slice_of_constant_box(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """extract_slice(x, constants) -> cast(extract_slice(x, numbers))"""
    box = more_static_box(op, op.source.type.shape)
    if box is None:
        return False
    new = rewriter.insert(new_slice(tensor.ExtractSlice, [op.source], box, [_part_type(op, box)]))
    replace_by_cast(rewriter, op, new.result)
    return True


@patterns.on(tensor.ExtractSlice, behind=tensor.Cast)
def slice_of_cast(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """extract_slice(cast(x)) -> extract_slice(x)"""
    source = uncast(op.operands[0])
    if source is None or has_constant_operand(op):
        return False
    box = StridedBox.of(op)
    if not box.fits(shaped_type(source).shape):
        return False
    new = rewriter.insert(new_slice(tensor.ExtractSlice, [source], box, op.result_types))
    rewriter.replace(op, new.results)
    return True


@folds.on(tensor.InsertSlice)
def insertion_without_effect(op: tensor.InsertSlice, rewriter: Rewriter) -> Value | bool | None:
    """Writing everything gives the source, and writing nothing new gives the destination.

    A write hides an earlier one to the same box.
    """
    source, dest = op.source, op.dest
    if source.type is dest.type and StridedBox.of(op).is_all_of(dest.type.shape):
        return source
    earlier = dest.defined_by(tensor.InsertSlice)
    if earlier and earlier.source.type is source.type and box_of(earlier) == box_of(op):
        rewriter.set_operand(op, 1, earlier.dest)
        return True
    read = source.defined_by(tensor.ExtractSlice)
    if read and read.source is dest and box_of(read) == box_of(op):
        return dest
    return dest if any(constant_int(size) == 0 for size in op.sizes) else None


@patterns.on(tensor.Insertion, behind=ConstantLike)
def insertion_at_constant_box(op: tensor.Insertion, rewriter: Rewriter) -> bool:
    """insert_slice(x, constants) -> insert_slice(cast(x), numbers)"""
    box = more_static_box(op, op.dest.type.shape)
    if box is None:
        return False
    _reinsert(rewriter, op, _cast_source(rewriter, op, _part_type(op, box)), op.dest, box)
    return True


@patterns.on(tensor.Insertion, behind=tensor.Cast)
def insertion_of_cast(op: tensor.Insertion, rewriter: Rewriter) -> bool:
    """insert_slice(cast(x), cast(y)) -> cast(insert_slice(x, y))"""
    source, dest = uncast(op.source) or op.source, uncast(op.dest) or op.dest
    if (source is op.source and dest is op.dest) or has_constant_operand(op):
        return False
    shape = shaped_type(source).shape
    if rank_reduction(static_shape(op.sizes), shape, match_dynamic=True) is None:
        return False
    # As in mlir-opt, the cast stays if it hides a size that comes after a `?`.
    pairs = zip(shape, op.source.type.shape, strict=True)
    if any(new != old for new, old in dropwhile(lambda pair: pair[0] != DYNAMIC, pairs)):
        return False
    box = StridedBox.of(op)._replace(sizes=sizes_known_from(op.sizes, op.dropped_dims, shape))
    if not box.fits(shaped_type(dest).shape):
        return False
    _reinsert(rewriter, op, source, dest, box)
    return True


def _part_type(op: tensor.Slice, box: StridedBox) -> RankedTensorType:
    part, shape = op.part, static_shape(box.sizes)
    return part.with_shape(shape if len(shape) == part.rank else without(shape, op.dropped_dims))


def _cast_source(rewriter: Rewriter, op: tensor.Insertion, type: Type) -> Value:
    # Only insertions may stand in a parallel loop's terminator.
    anchor = op if op.results else op.parent
    assert anchor
    with rewriter.at(Point.before(anchor)):
        return cast_if_needed(rewriter, op.source, type)


def _reinsert(
    rewriter: Rewriter, op: tensor.Insertion, source: Value, dest: Value, box: StridedBox
) -> None:
    new = rewriter.insert(
        new_slice(type(op), [source, dest], box, [dest.type] if op.results else [])
    )
    rewriter.replace(op, [cast_if_needed(rewriter, result, op.dest.type) for result in new.results])
