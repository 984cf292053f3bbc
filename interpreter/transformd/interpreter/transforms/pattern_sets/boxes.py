"""Turns positions within a slice into positions within what it was cut from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from transformd.interpreter.build.indices import affine_apply, as_value
from transformd.interpreter.build.slices import StridedBox, all_equal
from transformd.ir.core import AffineMap, Operation, Value
from transformd.ir.core.affine_expr import Dim, Symbol
from transformd.ir.core.traits import ClosedRegions
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import memref, tensor
from transformd.ir.dialects.slicing import without
from transformd.ir.rewrite import Point, Rewriter

Part = tensor.Slice | memref.SubView

_POSITION = Symbol(0) + Symbol(1) * Symbol(2)


def kept_axes(part: Part) -> tuple[int, ...]:
    """For each axis of the slice, the axis of the whole that it runs along."""
    return without(range(len(part.sizes)), part.dropped_dims)


def _spread(
    part: Part, entries: Iterable[OpFoldResult], others: Sequence[OpFoldResult]
) -> tuple[OpFoldResult, ...]:
    """`others`, with `entries` on the axes that the slice keeps."""
    given = dict(zip(kept_axes(part), entries, strict=True))
    return tuple([given.get(axis, other) for axis, other in enumerate(others)])


def position_in_whole(
    rewriter: Rewriter, part: Part, position: Sequence[OpFoldResult]
) -> tuple[OpFoldResult, ...]:
    offsets, strides = part.offsets, part.strides
    moved = [
        affine_apply(rewriter, _POSITION, [offsets[axis], index, strides[axis]])
        for axis, index in zip(kept_axes(part), position, strict=True)
    ]
    return _spread(part, moved, offsets)


def indices_in_whole(rewriter: Rewriter, part: Part, indices: Sequence[Value]) -> list[Value]:
    """Each index is a value before the next is computed, which is mlir-opt's order."""
    inner = dict(zip(kept_axes(part), indices, strict=True))
    return [
        as_value(rewriter, affine_apply(rewriter, _POSITION, [offset, inner.get(axis, 0), stride]))
        for axis, (offset, stride) in enumerate(zip(part.offsets, part.strides, strict=True))
    ]


def box_in_whole(rewriter: Rewriter, part: Part, inner: StridedBox) -> StridedBox:
    offsets, steps = position_in_whole(rewriter, part, inner.offsets), part.strides
    strides = [
        affine_apply(rewriter, Symbol(0) * Symbol(1), [stride, steps[axis]])
        for axis, stride in zip(kept_axes(part), inner.strides, strict=True)
    ]
    return StridedBox(
        offsets, _spread(part, inner.sizes, part.sizes), _spread(part, strides, steps)
    )


def map_on_whole(part: Part, map: AffineMap) -> AffineMap:
    """A map from the slice's axes, as one from the axes of the whole."""
    return map.substitute([Dim(axis) for axis in kept_axes(part)], (), len(part.sizes), 0)


def are_dense(*parts: Part) -> bool:
    return all(all_equal(part.strides, 1) for part in parts)


def room_before(op: Operation) -> Point:
    """Where to compute the operands of `op`, since some regions may hold only their own ops."""
    parent = op.parent
    return Point.before(parent if parent and ClosedRegions in parent.traits else op)
