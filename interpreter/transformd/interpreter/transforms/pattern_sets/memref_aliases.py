"""Makes loads and stores address a buffer itself, and not a view of it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import dropwhile
from typing import Any, get_args

from transformd.interpreter.analysis.formulas import Formula, at_most
from transformd.interpreter.analysis.value_bounds import BoundsReader, Size
from transformd.interpreter.build.casts import replace_by_cast
from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.build.layouts import permuted
from transformd.interpreter.build.rules import create_folded
from transformd.interpreter.build.slices import StridedBox
from transformd.interpreter.legality.extents import provable
from transformd.interpreter.legality.judge import holds
from transformd.interpreter.transforms.pattern_sets.boxes import (
    are_dense,
    box_in_whole,
    indices_in_whole,
    kept_axes,
    map_on_whole,
    room_before,
)
from transformd.ir.core import DYNAMIC, INDEX, AffineMap, Type, Value, VectorType, element_of
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, memref, vector
from transformd.ir.dialects.layouts import is_plain, layout_of, row_major, with_layout
from transformd.ir.dialects.reassociation import Regrouping
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()

_Scalar = memref.Load | memref.Store
_Access = _Scalar | vector.Load | vector.Store | vector.MaskedLoad | vector.MaskedStore
_Transfer = vector.TransferRead | vector.TransferWrite
_Read = vector.Load | vector.MaskedLoad | vector.TransferRead
_ACCESSES = get_args(_Access)


def _buffer(op: _Access | _Transfer) -> Value:
    return op.memref if isinstance(op, _Scalar) else op.base


def _moved(op: _Access | _Transfer) -> Type:
    return op.result.type if isinstance(op, _Read | memref.Load) else op.value.type


def _span(op: _Access | _Transfer) -> int:
    """Along how many of the buffer's last axes the access moves."""
    if isinstance(op, _Scalar):
        return 0
    moved = _moved(op)
    if not isinstance(moved, VectorType) or moved is element_of(op.base.type):
        return 0
    if not isinstance(op, _Transfer) and moved.rank > len(op.indices):
        return 0  # It has more axes than the view, so all that counts is where it starts.
    lanes = zip(moved.shape, moved.scalable or [False] * moved.rank, strict=True)
    return len(list(dropwhile(lambda axis: axis == (1, False), lanes)))


def _vector_rank(op: vector.Load | vector.Store) -> int:
    """How many axes its buffer must have."""
    moved = op.result.type if isinstance(op, vector.Load) else op.value.type
    return 0 if isinstance(op.base.type.element, VectorType) else moved.rank


def _redirect(
    rewriter: Rewriter, op: _Access | _Transfer, buffer: Value, indices: list[Value], **more: Any
) -> None:
    for key in [*op.discardable, "alignment"]:
        rewriter.set_attribute(op, key, None)
    field = "memref" if isinstance(op, _Scalar) else "base"
    rewriter.update(op, indices=indices, **{field: buffer}, **more)


@RULES.on(*_ACCESSES)
def access_of_subview(op: _Access, rewriter: Rewriter) -> bool:
    """load(subview(m), i) -> load(m, offset + i * stride), if a vector stays on the last axes"""
    view = _buffer(op).defined_by(memref.SubView)
    if view is None:
        return False
    rank, kept = len(view.sizes), kept_axes(view)
    for back in range(1, _span(op) + 1):
        if back > len(kept) or kept[-back] != rank - back or constant_int(view.strides[-back]) != 1:
            return False
    _redirect(rewriter, op, view.source, indices_in_whole(rewriter, view, op.indices))
    return True


@RULES.on(vector.TransferRead, vector.TransferWrite)
def transfer_of_subview(op: _Transfer, rewriter: Rewriter) -> bool:
    """transfer(subview(m), i) -> transfer(m, offset + i), if it is in bounds and has no stride"""
    view = op.base.defined_by(memref.SubView)
    if view is None or not op.is_in_bounds or not are_dense(view):
        return False
    with rewriter.at(room_before(op)):
        indices = indices_in_whole(rewriter, view, op.indices)
    _redirect(
        rewriter, op, view.source, indices, permutation_map=map_on_whole(view, op.permutation_map)
    )
    return True


def _keeps_last_axes(reshape: Regrouping, count: int) -> bool:
    groups = reshape.reassociation
    return count <= 0 or (count <= len(groups) and all(len(g) == 1 for g in groups[-count:]))


def _keeps_rows(reshape: Regrouping, op: _Access | _Transfer) -> bool:
    """Only the outermost axis that a vector moves along may be part of a larger group."""
    span = _span(op)
    return span <= len(reshape.reassociation) and _keeps_last_axes(reshape, span - 1)


def _joined_indices(
    rewriter: Rewriter, view: memref.ExpandShape, indices: Sequence[Value], *, disjoint: bool
) -> list[Value]:
    return [
        create_folded(
            rewriter,
            affine.LinearizeIndex,
            multi_index=permuted(indices, group),
            basis=permuted(view.output_shape, group),
            disjoint=disjoint,
            linear_index=INDEX,
        )
        if len(group) > 1
        else indices[group[0]]
        for group in view.reassociation
    ]


@RULES.on(*_ACCESSES)
def access_of_expansion(op: _Access, rewriter: Rewriter) -> bool:
    """load(expand_shape(m), i, j) -> load(m, linearize(i, j))"""
    view = _buffer(op).defined_by(memref.ExpandShape)
    if view is None or not _keeps_rows(view, op):
        return False
    if isinstance(op, vector.Load | vector.Store) and _vector_rank(op) > view.src.type.rank:
        return False
    indices = _joined_indices(rewriter, view, op.indices, disjoint=isinstance(op, _Scalar))
    _redirect(rewriter, op, view.src, indices)
    return True


@RULES.on(vector.TransferRead)
def read_of_expansion(op: vector.TransferRead, rewriter: Rewriter) -> bool:
    """transfer_read(expand_shape(m), i, j) -> transfer_read(m, linearize(i, j))"""
    view = op.base.defined_by(memref.ExpandShape)
    if view is None or not op.is_minor_identity or not _keeps_rows(view, op):
        return False
    rank, count = view.src.type.rank, len(op.permutation_map.results)
    if count > rank or not (op.is_in_bounds or _keeps_last_axes(view, count)):
        return False
    with rewriter.at(room_before(op)):
        indices = _joined_indices(rewriter, view, op.indices, disjoint=False)
    last_axes = AffineMap.selecting(rank, range(rank - count, rank))
    _redirect(rewriter, op, view.src, indices, permutation_map=last_axes)
    return True


def _steps_as_last_axis(view: memref.CollapseShape, axis: int) -> bool:
    """Whether a merged axis has the stride of its last part. One of size 1 may have any stride."""
    source, group = view.src.type, view.reassociation[axis]
    if len(group) == 1 or is_plain(source) or source.shape[group[-1]] not in (1, DYNAMIC):
        return True
    stride = layout_of(source).strides[group[-1]]
    return stride != DYNAMIC and stride == layout_of(view.result.type).strides[axis]


def _stays_in_bounds(
    rewriter: Rewriter, op: _Access, view: memref.CollapseShape, axis: int
) -> bool:
    """Whether the vector ends within the last part of a merged axis.

    Only a vector of one axis may run on into the next row, and only in a contiguous buffer.
    """
    source, group, moved = view.src.type, view.reassociation[axis], _moved(op)
    assert isinstance(moved, VectorType)
    strides = layout_of(source).strides
    is_dense = DYNAMIC not in strides and strides == row_major(source.shape).strides
    if len(group) == 1 or (moved.rank == 1 and (is_plain(source) or is_dense)):
        return True

    def statement(reader: BoundsReader) -> Formula:
        size, extent = reader.form(Size(view.src, group[-1])), vector.extents_of(moved)[axis]
        lanes = (reader.vscale() if extent.scalable else reader.form(1)) * extent.size
        return at_most(reader.combine("mod", reader.form(op.indices[axis]), size) + lanes, size)

    return holds(rewriter, provable(op, "the vector stays within one row", statement))


@RULES.on(*_ACCESSES)
def access_of_collapse(op: _Access, rewriter: Rewriter) -> bool:
    """load(collapse_shape(m), i) -> load(m, delinearize(i))"""
    view = _buffer(op).defined_by(memref.CollapseShape)
    if view is None or not _keeps_rows(view, op) or 0 in view.src.type.shape:
        return False
    if (span := _span(op)) and not _steps_as_last_axis(view, -span):
        return False
    if span and not _stays_in_bounds(rewriter, op, view, -span):
        return False
    shape = view.src.type.shape
    divisors = [shape[axis] for group in view.reassociation for axis in group[1:]]
    if DYNAMIC in divisors and isinstance(op, vector.MaskedLoad | vector.MaskedStore):
        return False  # With every lane off, the buffer may be empty.
    sizes: Sequence[OpFoldResult] = shape
    if DYNAMIC in shape:
        known = rewriter.create(
            memref.ExtractStridedMetadata,
            source=view.src,
            base_buffer=with_layout(view.src.type, (), None),
            offset=INDEX,
            sizes=[INDEX] * len(shape),
            strides=[INDEX] * len(shape),
        ).sizes
        sizes = [known[axis] if size == DYNAMIC else size for axis, size in enumerate(shape)]
    indices = [] if view.reassociation else [index_constant(rewriter, 0) for _ in shape]
    for index, group in zip(op.indices, view.reassociation, strict=True):
        if len(group) == 1:
            indices.append(index)
            continue
        indices += rewriter.create(
            affine.DelinearizeIndex,
            linear_index=index,
            basis=permuted(sizes, group),
            multi_index=[INDEX] * len(group),
        ).results
    _redirect(rewriter, op, view.src, indices)
    return True


@RULES.on(memref.SubView)
def subview_of_subview(op: memref.SubView, rewriter: Rewriter) -> bool:
    """subview(subview(m, a), b) -> subview(m, a + b), where neither has a stride"""
    view = op.source.defined_by(memref.SubView)
    if view is None or not are_dense(view, op):
        return False
    box = box_in_whole(rewriter, view, StridedBox.of(op))
    dropped = [*view.dropped_dims, *permuted(kept_axes(view), op.dropped_dims)]
    type = op.view_type(view.source.type, *box, dropped)
    new = rewriter.create(memref.SubView, source=view.source, result=type, **box._asdict())
    replace_by_cast(rewriter, op, new.result)
    return True
