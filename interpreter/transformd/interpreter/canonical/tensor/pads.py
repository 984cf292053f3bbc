"""Rules for tensor.pad."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.casts import cast, refines, replace_by_cast, uncast
from transformd.interpreter.build.indices import affine_apply
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.shapes import slice_of
from transformd.interpreter.build.slices import all_equal, inline_constants
from transformd.ir.core import DYNAMIC, RankedTensorType, Type, Value, constant_of
from transformd.ir.core.affine_expr import Dim
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import tensor
from transformd.ir.dialects.shaped import shapes_agree
from transformd.ir.rewrite import Rewriter


@folds.on(tensor.Pad)
def pad_to_same_shape(op: tensor.Pad, rewriter: Rewriter) -> Value | None:
    """pad(x) -> x, if both have the same static type"""
    type = op.result.type
    return op.source if type is op.source.type and type.is_static and not op.nofold else None


@patterns.on(tensor.Pad)
def pad_by_nothing(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(x, 0, 0) -> cast(x)"""
    if op.nofold or not all_equal(op.low + op.high, 0):
        return False
    rewriter.replace(op, [cast(rewriter, op.source, op.result.type)])
    return True


@patterns.on(tensor.Pad, behind=tensor.Cast)
def pad_of_cast(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(cast(x)) -> cast(pad(x))"""
    source = uncast(op.source)
    type = _refined_type(op, source, op.low, op.high) if source else None
    if source is None or type is None:
        return False
    if type is op.result.type:
        rewriter.set_operand(op, 0, source)
    else:
        replace_by_cast(rewriter, op, _repad(rewriter, op, source, op.low, op.high, type))
    return True


@patterns.on(tensor.Pad)
def cast_of_pad(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """cast(pad(x)) -> pad(x), with the sizes that the cast adds"""
    user = next(iter(op.result.uses)) if op.result.has_one_use else None
    if not isinstance(user, tensor.Cast) or not refines(user.result.type, op.result.type):
        return False
    padded = _repad(rewriter, op, op.source, op.low, op.high, user.result.type)
    rewriter.replace(op, [padded])
    rewriter.replace(user, [padded])
    return True


@patterns.on(tensor.Pad, behind=tensor.ExtractSlice)
def pads_of_different_axes(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(slice(pad(slice(x)))) -> pad(slice(x)), if the two pairs work on different axes"""
    second = op.source.defined_by(tensor.ExtractSlice)
    earlier = second.source.defined_by(tensor.Pad) if second else None
    first = earlier.source.defined_by(tensor.ExtractSlice) if earlier else None
    if second is None or earlier is None or first is None or earlier.nofold:
        return False
    fill, earlier_fill = (
        pad.padding_value and constant_of(pad.padding_value) for pad in (op, earlier)
    )
    if (
        first.source.type.rank != op.source.type.rank
        or not all_equal(first.strides + second.strides, 1)
        or not all_equal(op.low + earlier.low, 0)
        or fill is None
        or fill is not earlier_fill
    ):
        return False
    offsets, sizes, high = list(first.offsets), list(second.sizes), list(op.high)
    for axis, extent in enumerate(second.source.type.shape):
        pads_first, pads_second = (constant_int(pad.high[axis]) != 0 for pad in (earlier, op))
        if pads_second or constant_int(second.offsets[axis]) != 0:
            if pads_first or constant_int(first.offsets[axis]) != 0:
                return False
            offsets[axis] = second.offsets[axis]
        if pads_first:
            if constant_int(sizes[axis]) != extent:
                return False
            sizes[axis], high[axis] = first.sizes[axis], earlier.high[axis]
    source = slice_of(rewriter, first.source, offsets, sizes, second.strides)
    rewriter.replace(op, [_repad(rewriter, op, source, op.low, high, op.result.type)])
    return True


@patterns.on(tensor.Pad)
def pad_by_constants(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(x, constants) -> cast(pad(x, numbers)), if that makes a size static"""
    if op.result.type.is_static:
        return False
    low, high = (inline_constants(side, DYNAMIC + 1) for side in (op.low, op.high))
    type = _refined_type(op, op.source, low, high)
    if type is None or type is op.result.type:
        return False
    replace_by_cast(rewriter, op, _repad(rewriter, op, op.source, low, high, type))
    return True


@patterns.on(tensor.Pad, behind=tensor.Pad)
def pad_of_pad(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(pad(x, a), b) -> pad(x, a + b), for the same padding value"""
    inner = op.source.defined_by(tensor.Pad)
    if inner is None or op.nofold or inner.nofold:
        return False
    if op.padding_value is None or op.padding_value is not inner.padding_value:
        return False
    high, low = (
        [affine_apply(rewriter, Dim(0) + Dim(1), pair) for pair in zip(outer, nested, strict=True)]
        for outer, nested in ((op.high, inner.high), (op.low, inner.low))
    )
    type = _refined_type(op, inner.source, low, high) or op.result.type
    replace_by_cast(rewriter, op, _repad(rewriter, op, inner.source, low, high, type))
    return True


def _refined_type(
    op: tensor.Pad, source: Value, low: Sequence[OpFoldResult], high: Sequence[OpFoldResult]
) -> RankedTensorType | None:
    """The op's type with what these operands add to it; None if they contradict it."""
    assert isinstance(source.type, RankedTensorType)
    declared, inferred = op.result.type, op.padded_type(source.type, low, high)
    if not shapes_agree(declared, inferred) or any(DYNAMIC < size < 0 for size in inferred.shape):
        return None
    return declared.with_shape(map(max, declared.shape, inferred.shape))


def _repad(
    rewriter: Rewriter,
    op: tensor.Pad,
    source: Value,
    low: Sequence[OpFoldResult],
    high: Sequence[OpFoldResult],
    type: Type,
) -> Value:
    """A pad that takes over the body and the attributes of `op`."""
    body = rewriter.take_region(op.body)
    return rewriter.create(
        tensor.Pad,
        source=source,
        low=low,
        high=high,
        nofold=op.nofold,
        body=body,
        result=type,
        extra=op.discardable,
    ).result
