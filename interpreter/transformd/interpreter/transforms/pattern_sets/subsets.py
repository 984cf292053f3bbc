"""Merges a tensor slice with the slice, reshape or vector transfer next to it."""

from __future__ import annotations

from transformd.interpreter.analysis.bounds import provably_equal
from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.analysis.value_bounds import Size
from transformd.interpreter.build.slices import StridedBox
from transformd.interpreter.transforms.pattern_sets.boxes import (
    are_dense,
    box_in_whole,
    indices_in_whole,
    kept_axes,
    map_on_whole,
    room_before,
)
from transformd.ir.core import Operation, ShapedType, Value
from transformd.ir.dialects import tensor, vector
from transformd.ir.dialects.slicing import slice_mismatch, static_shape, without
from transformd.ir.rewrite import Rewriter, RuleTable

INTO_TRANSFERS = RuleTable()
SUBSET_OPS = RuleTable(INTO_TRANSFERS)
CONSECUTIVE = RuleTable()
RANK_EXPANSIONS = RuleTable()
RESHAPES = RuleTable()


def _extract(rewriter: Rewriter, op: Operation, source: Value, box: StridedBox) -> bool:
    """Replaces `op` by a slice of its type."""
    type = op.results[0].type
    rewriter.replace_with(op, tensor.ExtractSlice, source=source, result=type, **box._asdict())
    return True


def _insert(rewriter: Rewriter, op: tensor.Insertion, source: Value, box: StridedBox) -> bool:
    rewriter.replace_with(op, type(op), source=source, dest=op.dest, **box._asdict())
    return True


def _only_lacks_units(reduced: ShapedType, full: ShapedType) -> bool:
    return slice_mismatch(full, reduced) is None


def _unreduced(op: tensor.Slice) -> ShapedType:
    return op.part.with_shape(static_shape(op.sizes))


@INTO_TRANSFERS.on(vector.TransferRead, behind=tensor.ExtractSlice)
def read_of_slice(op: vector.TransferRead, rewriter: Rewriter) -> bool:
    """transfer_read(extract_slice(x), i) -> transfer_read(x, offset + i), if it is in bounds"""
    part = op.base.defined_by(tensor.ExtractSlice)
    if part is None or op.mask or not op.is_in_bounds or not are_dense(part):
        return False
    with rewriter.at(room_before(op)):
        indices = indices_in_whole(rewriter, part, op.indices)
    map = map_on_whole(part, op.permutation_map)
    rewriter.update(op, base=part.source, indices=indices, permutation_map=map)
    return True


@INTO_TRANSFERS.on(tensor.InsertSlice, behind=vector.TransferWrite)
def insertion_of_write(op: tensor.InsertSlice, rewriter: Rewriter) -> bool:
    """insert_slice(transfer_write(v, t), y) -> transfer_write(v, y), if v covers all of t"""
    write = op.source.defined_by(vector.TransferWrite)
    if write is None or write.mask or not write.is_in_bounds or not are_dense(op):
        return False
    written = dict(zip(write.axes, write.vector_type.shape, strict=False))
    shape = op.source.type.shape
    if write.vector_type.is_scalable or any(written.get(n, 1) != s for n, s in enumerate(shape)):
        return False
    rewriter.replace_with(
        op,
        vector.TransferWrite,
        value=write.value,
        base=op.dest,
        indices=indices_in_whole(rewriter, op, write.indices),
        permutation_map=map_on_whole(op, write.permutation_map),
        in_bounds=write.in_bounds,
        result=op.result.type,
    )
    return True


@SUBSET_OPS.on(tensor.Insertion)
def insertion_of_same_sizes(op: tensor.Insertion, rewriter: Rewriter) -> bool:
    """insert_slice(insert_slice(x, t), y) -> insert_slice(x, y), if both have the same sizes"""
    inner = op.source.defined_by(tensor.InsertSlice)
    if inner is None or not are_dense(inner, op):
        return False
    if list(map(as_mixed, inner.sizes)) != list(map(as_mixed, op.part_sizes)):
        return False
    with rewriter.at(room_before(op)):
        box = box_in_whole(rewriter, op, StridedBox.of(inner))
    return _insert(rewriter, op, inner.source, box)


@CONSECUTIVE.on(tensor.ExtractSlice)
def slice_of_slice(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """extract_slice(extract_slice(x, a), b) -> extract_slice(x, b within a)"""
    inner = op.source.defined_by(tensor.ExtractSlice)
    if inner is None:
        return False
    return _extract(rewriter, op, inner.source, box_in_whole(rewriter, inner, StridedBox.of(op)))


@CONSECUTIVE.on(tensor.Insertion)
def insertion_of_whole_insertion(op: tensor.Insertion, rewriter: Rewriter) -> bool:
    """insert_slice(insert_slice(x, t), y) -> insert_slice(x, y), if x is t less unit axes"""
    inner = op.source.defined_by(tensor.InsertSlice)
    if inner is None or not are_dense(inner, op) or not inner.whole.is_static:
        return False
    return _only_lacks_units(inner.part, inner.whole) and _insert(
        rewriter, op, inner.source, StridedBox.of(op)
    )


def _only_adds_units(op: tensor.InsertSlice) -> bool:
    """Whether the result is the source with more axes of size 1."""
    return all(op.whole.shape[axis] == 1 for axis in op.dropped_dims) and all(
        provably_equal(Size(op.source, number), Size(op.dest, axis))
        for number, axis in enumerate(kept_axes(op))
    )


@RANK_EXPANSIONS.on(tensor.ExtractSlice)
def slice_drops_added_units(op: tensor.ExtractSlice, rewriter: Rewriter) -> bool:
    """extract_slice(insert_slice(x)) -> extract_slice(x), if it drops each unit axis added"""
    inner = op.source.defined_by(tensor.InsertSlice)
    if inner is None or not inner.result.has_one_use or not _only_adds_units(inner):
        return False
    added = inner.dropped_dims
    if not op.dropped_dims or not set(added) <= set(op.dropped_dims):
        return False
    return _extract(
        rewriter, op, inner.source, StridedBox(*(without(row, added) for row in StridedBox.of(op)))
    )


@RANK_EXPANSIONS.on(tensor.InsertSlice)
def insertion_restores_units(op: tensor.InsertSlice, rewriter: Rewriter) -> bool:
    """insert_slice(extract_slice(x)) -> extract_slice(x), if it only adds unit axes dropped"""
    inner = op.source.defined_by(tensor.ExtractSlice)
    if inner is None or not inner.result.has_one_use or not _only_adds_units(op):
        return False
    if not _only_lacks_units(op.whole, _unreduced(inner)):
        return False
    return _extract(rewriter, op, inner.source, StridedBox.of(inner))


@RESHAPES.on(tensor.ExpandShape)
def expansion_of_reducing_slice(op: tensor.ExpandShape, rewriter: Rewriter) -> bool:
    """expand_shape(extract_slice(x)) -> extract_slice(x), if it restores the dropped axes"""
    inner = op.src.defined_by(tensor.ExtractSlice)
    if inner is None or _unreduced(inner) is not op.result.type:
        return False
    return _extract(rewriter, op, inner.source, StridedBox.of(inner))


@RESHAPES.on(tensor.CollapseShape)
def collapse_of_slice_units(op: tensor.CollapseShape, rewriter: Rewriter) -> bool:
    """collapse_shape(extract_slice(x)) -> extract_slice(x), if it only drops unit axes"""
    inner = op.src.defined_by(tensor.ExtractSlice)
    if inner is None or not inner.result.has_one_use:
        return False
    drops_units = _only_lacks_units(op.result.type, op.src.type)
    return drops_units and _extract(rewriter, op, inner.source, StridedBox.of(inner))


@RESHAPES.on(tensor.Insertion)
def insertion_of_unit_reshape(op: tensor.Insertion, rewriter: Rewriter) -> bool:
    """insert_slice(reshape(x)) -> insert_slice(x), if the slice can add or drop those unit axes"""
    inner = op.source.op
    if isinstance(inner, tensor.CollapseShape):
        fits = inner.src.type is _unreduced(op)
    elif isinstance(inner, tensor.ExpandShape):
        fits = _only_lacks_units(inner.src.type, inner.result.type)
    else:
        return False
    return fits and _insert(rewriter, op, inner.src, StridedBox.of(op))
