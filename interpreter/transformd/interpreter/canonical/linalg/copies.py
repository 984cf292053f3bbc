"""Rules for the ops that only move elements: copy, fill, transpose, broadcast and their like."""

from __future__ import annotations

from transformd.interpreter.build.casts import cast_if_needed
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.shapes import dim, empty_tensor
from transformd.ir.core import (
    INDEX,
    Attribute,
    IntegerAttr,
    RankedTensorType,
    Type,
    Value,
    compatible_shapes,
    element_of,
)
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Rewriter


def refill(rewriter: Rewriter, fill: linalg.Fill, init: Value) -> Value:
    """`init`, filled with the value of `fill`."""
    return rewriter.create(linalg.Fill, inputs=fill.inputs, outputs=[init]).results[0]


@folds.on(linalg.Index)
def index_of_unit_loop(op: linalg.Index, rewriter: Rewriter) -> Attribute | None:
    """The index of a loop that runs once is 0."""
    parent = op.parent
    is_unit = isinstance(parent, linalg.Structured) and parent.static_loop_ranges[op.dim] == 1
    return IntegerAttr(0, INDEX) if is_unit else None


def _differ_in_sizes_only(first: Type, second: Type) -> bool:
    if not isinstance(first, RankedTensorType) or not isinstance(second, RankedTensorType):
        return False
    return first.with_shape(second.shape) is second and compatible_shapes(first.shape, second.shape)


def _forward(rewriter: Rewriter, op: linalg.Structured, sources: list[Value]) -> bool:
    """For an op that copies each of `sources` to an init."""
    if not op.results:
        if len(op.operands) != 2 or not op.operands[0] is op.operands[1] is sources[0]:
            return False
        rewriter.erase(op)
        return True
    pairs = list(zip(sources, op.result_types, strict=True))
    if not all(_differ_in_sizes_only(source.type, type) for source, type in pairs):
        return False
    rewriter.replace(op, [cast_if_needed(rewriter, *pair) for pair in pairs])
    return True


@patterns.on(linalg.Generic)
def erase_identity(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(xs) -> xs, if it yields its arguments and indexes every operand alike"""
    body = op.payload
    end = body.terminator
    if body.first is not end or not end.operands or len(set(op.maps)) != 1:
        return False
    if any(value.op or value.block is not body for value in end.operands):
        return False
    sources = [op.operands[value.index] for value in end.operands]
    # Other maps, such as a diagonal's, leave some of the init's elements as they were.
    covers_inits = op.maps[0].is_permutation or sources == op.inits
    return covers_inits and _forward(rewriter, op, sources)


@patterns.on(linalg.Copy)
def erase_self_copy(op: linalg.Copy, rewriter: Rewriter) -> bool:
    """copy(x, x) -> x"""
    return op.operands[0] is op.operands[1] and _forward(rewriter, op, op.inputs)


@patterns.on(linalg.Copy)
def copy_with_fill(op: linalg.Copy, rewriter: Rewriter) -> bool:
    """copy(fill(v), y) -> fill(v, y), and copy(x, fill(v, y)) -> copy(x, y)"""
    source, init = op.operands
    fill = source.defined_by(linalg.Fill)
    if fill and element_of(source.type) is element_of(init.type):
        rewriter.replace(op, [refill(rewriter, fill, init)])
    elif fill := init.defined_by(linalg.Fill):
        cast = op.cast if op.cast == "cast_unsigned" else None
        rewriter.replace_with(op, linalg.Copy, inputs=[source], outputs=fill.inits, cast=cast)
    return fill is not None


@folds.on(linalg.Transpose)
def identity_transpose(op: linalg.Transpose, rewriter: Rewriter) -> Value | None:
    """transpose(x, [0, 1, ...]) -> x"""
    return op.input if op.results and list(op.permutation) == sorted(op.permutation) else None


@patterns.on(linalg.Transpose)
def transpose_of_fill(op: linalg.Transpose, rewriter: Rewriter) -> bool:
    """transpose(fill(v), y) -> fill(v, y)"""
    if fill := op.input.defined_by(linalg.Fill):
        rewriter.replace(op, [refill(rewriter, fill, op.init)])
    return fill is not None


@patterns.on(linalg.Transpose)
def transpose_of_transpose(op: linalg.Transpose, rewriter: Rewriter) -> bool:
    """transpose(transpose(x, p), q) -> transpose(x, p . q)"""
    if inner := op.input.defined_by(linalg.Transpose):
        order = [inner.permutation[axis] for axis in op.permutation]
        rewriter.replace_with(
            op, linalg.Transpose, input=inner.input, init=op.init, permutation=order
        )
    return inner is not None


@patterns.on(linalg.Transpose)
def transpose_of_broadcast(op: linalg.Transpose, rewriter: Rewriter) -> bool:
    """transpose(broadcast(x)) -> broadcast(transpose(x)), which moves fewer elements"""
    broadcast = op.input.defined_by(linalg.Broadcast)
    if broadcast is None or not op.input.has_one_use:
        return False
    source, kept = broadcast.input, _kept_axes(broadcast)
    order = [kept.index(axis) for axis in op.permutation if axis in kept]
    sizes = [dim(rewriter, source, axis) for axis in range(len(kept))]
    init = empty_tensor(rewriter, [sizes[axis] for axis in order], source.type.element)
    moved = rewriter.create(linalg.Transpose, input=source, init=init, permutation=order)
    added = [op.permutation.index(axis) for axis in broadcast.dimensions]
    rewriter.replace_with(
        op, linalg.Broadcast, input=moved.results[0], init=op.init, dimensions=added
    )
    return True


def _kept_axes(op: linalg.Broadcast) -> list[int]:
    """Where each axis of the input lies in the result."""
    return [axis for axis in range(op.init.type.rank) if axis not in op.dimensions]


@patterns.on(linalg.Broadcast)
def erase_empty_broadcast(op: linalg.Broadcast, rewriter: Rewriter) -> bool:
    """broadcast(x, []) -> x"""
    return not op.dimensions and _forward(rewriter, op, [op.input])


@patterns.on(linalg.Broadcast)
def broadcast_of_broadcast(op: linalg.Broadcast, rewriter: Rewriter) -> bool:
    """broadcast(broadcast(x)) -> broadcast(x)"""
    if inner := op.input.defined_by(linalg.Broadcast):
        kept = _kept_axes(op)
        added = sorted([*op.dimensions, *(kept[axis] for axis in inner.dimensions)])
        rewriter.replace_with(
            op, linalg.Broadcast, input=inner.input, init=op.init, dimensions=added
        )
    return inner is not None
