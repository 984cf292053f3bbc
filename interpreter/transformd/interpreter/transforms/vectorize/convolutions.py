"""Unrolls the window of a 1-D convolution or pooling into arithmetic on shifted slices."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from transformd.interpreter.build.indices import index_constant
from transformd.interpreter.build.shapes import shaped_type, sizes_of
from transformd.interpreter.build.vectors import combining_kind, vector_type
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.vectorize.contractions import combiner_in, promoted
from transformd.interpreter.transforms.vectorize.request import Request
from transformd.interpreter.transforms.vectorize.space import Space
from transformd.interpreter.transforms.vectorize.transfers import (
    insert_masked,
    mask_of,
    reshaped,
    transposed,
    uniform,
)
from transformd.ir.core import DYNAMIC, FloatType, IRMapping, Operation, Value
from transformd.ir.dialects import linalg, vector
from transformd.ir.dialects.linalg.contractions import einsum_iterators, einsum_maps
from transformd.ir.dialects.linalg.convolutions import Pooling, Windowed
from transformd.ir.dialects.vector import Extent, extents_of, vector_of
from transformd.ir.rewrite import Rewriter

_DEPTHWISE = "linalg.depthwise_conv_1d_nwc_wc"
_CHANNELS_LAST = (0, 2, 1)


def _like(rewriter: Rewriter, model: Operation, lhs: Value, rhs: Value) -> Value:
    return rewriter.insert(IRMapping().clone(model, [lhs, rhs], [lhs.type])).results[0]


def _scaled_row(rewriter: Rewriter, op: Windowed, image: Value, tap: Value, acc: Value) -> Value:
    lhs, rhs = promoted(rewriter, op, 0, image), promoted(rewriter, op, 1, tap)
    kind = combining_kind(combiner_in(op))
    return rewriter.create(vector.OuterProduct, lhs=lhs, rhs=rhs, acc=acc, kind=kind).result


def _over_channels(rewriter: Rewriter, op: Windowed, image: Value, tap: Value, acc: Value) -> Value:
    return rewriter.create(
        vector.Contract,
        lhs=promoted(rewriter, op, 0, image),
        rhs=promoted(rewriter, op, 1, tap),
        acc=acc,
        indexing_maps=einsum_maps(("nwc", "cf", "nwf"), "nwfc"),
        iterator_types=einsum_iterators("nwf", "nwfc"),
        kind=combining_kind(combiner_in(op)),
    ).result


def _per_channel(rewriter: Rewriter, op: Windowed, image: Value, tap: Value, acc: Value) -> Value:
    lhs, type, row = promoted(rewriter, op, 0, image), vector_type(acc), vector_type(tap)
    if type.rank == 2:
        lanes = list(range(row.count)) * (type.shape[1] // row.count)
        tap = rewriter.create(vector.Shuffle, v1=tap, v2=tap, mask=lanes).result
    spread = rewriter.create(vector.Broadcast, source=tap, result=type.with_element(row.element))
    rhs = promoted(rewriter, op, 1, spread.result)
    if isinstance(type.element, FloatType):
        return rewriter.create(vector.FMA, lhs=lhs, rhs=rhs, acc=acc).result
    add = combiner_in(op)
    [multiply] = [value.op for value in add.operands if value.op]
    return _like(rewriter, add, _like(rewriter, multiply, lhs, rhs), acc)


def _per_flat_channel(
    rewriter: Rewriter, op: Windowed, image: Value, tap: Value, acc: Value
) -> Value:
    """With width and channels as one axis, which fills a register when channels are few."""
    batch, width, channels = extents_of(acc.type)
    flat = batch, Extent(width.size * channels.size)
    rewriter.budget.reserve_ops(flat[1].size, op.location)
    result = _per_channel(
        rewriter, op, reshaped(rewriter, image, flat), tap, reshaped(rewriter, acc, flat)
    )
    return reshaped(rewriter, result, (batch, width, channels))


def _pooled(rewriter: Rewriter, op: Windowed, image: Value, tap: Value, acc: Value) -> Value:
    return _like(rewriter, combiner_in(op), promoted(rewriter, op, 0, image), acc)


class _Form(NamedTuple):
    accumulate: Callable[[Rewriter, Windowed, Value, Value, Value], Value]
    width_axis: int
    """Of the image and the output."""
    filter_order: tuple[int, ...] = ()
    """What brings the filter to window, input channel, output channel."""


_FORMS = {
    "linalg.conv_1d": _Form(_scaled_row, 0),
    "linalg.conv_1d_nwc_wcf": _Form(_over_channels, 1),
    "linalg.conv_1d_ncw_fcw": _Form(_over_channels, 2, (2, 1, 0)),
    _DEPTHWISE: _Form(_per_channel, 1),
    "linalg.pooling_nwc": _Form(_pooled, 1),
    "linalg.pooling_ncw": _Form(_pooled, 2),
}


def _form_of(op: linalg.Structured) -> _Form | None:
    return _FORMS.get("_".join(op.name.split("_")[:2]) if isinstance(op, Pooling) else op.name)


def require_one_window(op: Windowed, request: Request) -> None:
    if _form_of(op) is None:
        raise CannotApply(
            f"{op.name} has no vector form. Those that do are conv_1d, conv_1d_nwc_wcf, "
            "conv_1d_ncw_fcw, depthwise_conv_1d_nwc_wc and the 1-D poolings: tile the height and "
            "its window by 1, then apply transform.structured.decompose"
        )
    may_vary = op.name == _DEPTHWISE and not request.flatten_depthwise
    for value in op.operands:
        shape = shaped_type(value).shape
        if DYNAMIC in (shape[:-1] if may_vary else shape):
            raise CannotApply(
                "a convolution is unrolled, so only the channels of depthwise_conv_1d_nwc_wc may "
                "be dynamic: pad or peel it to a static shape"
            )
    if min(op.strides + op.dilations) < 1:
        raise CannotApply("strides and dilations have to be positive")


def unroll_window(space: Space, op: Any, request: Request) -> list[Value]:
    rewriter, form = space.rewriter, _form_of(op)
    assert form
    image, filter, output = op.operands
    shapes = [list(map(Extent, shaped_type(value).shape)) for value in op.operands]
    is_masked = any(shape[-1].size == DYNAMIC for shape in shapes)
    if is_masked:
        for shape in shapes:
            shape[-1] = space.extents[2]
    width = shapes[2][form.width_axis].size
    taps = shapes[1][form.filter_order[0] if form.filter_order else 0].size
    [stride], [dilation] = op.strides, op.dilations
    shapes[0][form.width_axis] = Extent((width - 1) * stride + (taps - 1) * dilation + 1)
    zero = index_constant(rewriter, 0)

    def transfer(
        kind: type[vector.Transfer], base: Value, extents: Sequence[Extent], **fields: Any
    ) -> list[Value]:
        rank = len(extents)
        new = kind.build(
            rewriter.location,
            base=base,
            indices=[zero] * rank,
            in_bounds=[is_masked] * rank,
            **fields,
        )
        return insert_masked(
            rewriter,
            new,
            mask_of(rewriter, sizes_of(rewriter, base), extents) if is_masked else None,
        )

    def read(base: Value, extents: Sequence[Extent]) -> Value:
        element = shaped_type(base).element
        type = vector_of(extents, element)
        return transfer(
            vector.TransferRead, base, extents, padding=uniform(rewriter, element), result=type
        )[0]

    pixels = read(image, shapes[0])
    weights = None if isinstance(op, Pooling) else read(filter, shapes[1])
    sums = read(output, shapes[2])
    if form.width_axis == 2:
        pixels = transposed(rewriter, pixels, _CHANNELS_LAST)
        weights = weights and transposed(rewriter, weights, form.filter_order)
        sums = transposed(rewriter, sums, _CHANNELS_LAST)
    if request.flatten_depthwise and op.name == _DEPTHWISE:
        form = form._replace(accumulate=_per_flat_channel)
    sums = _accumulate_taps(rewriter, op, form, taps, pixels, weights, sums)
    if form.width_axis == 2:
        sums = transposed(rewriter, sums, _CHANNELS_LAST)
    return transfer(vector.TransferWrite, output, shapes[2], value=sums)


def _accumulate_taps(
    rewriter: Rewriter,
    op: Windowed,
    form: _Form,
    taps: int,
    pixels: Value,
    weights: Value | None,
    sums: Value,
) -> Value:
    """A slice cannot stride, so a strided op takes its outputs one at a time."""
    axis = min(form.width_axis, 1)
    [stride], [dilation] = op.strides, op.dilations
    width = vector_type(sums).shape[axis]
    run = width if stride == 1 else 1
    starts = range(0, width, run)
    rewriter.budget.reserve_ops(2 * taps * len(starts), op.location)

    def offsets(start: int) -> list[int]:
        return [start if n == axis else 0 for n in range(vector_type(sums).rank)]

    def cut(whole: Value, start: int) -> Value:
        sizes = [run if n == axis else size for n, size in enumerate(vector_type(whole).shape)]
        return rewriter.create(
            vector.ExtractStridedSlice, source=whole, offsets=offsets(start), sizes=sizes
        ).result

    windows = [
        [cut(pixels, start * stride + tap * dilation) for start in starts] for tap in range(taps)
    ]
    factors = [
        rewriter.create(vector.Extract, source=weights, position=[tap]).result
        if weights
        else pixels
        for tap in range(taps)
    ]
    parts = [cut(sums, start) for start in starts]
    for window, factor in zip(windows, factors, strict=True):
        pairs = zip(window, parts, strict=True)
        parts = [form.accumulate(rewriter, op, piece, factor, part) for piece, part in pairs]
    for start, part in zip(starts, parts, strict=True):
        sums = rewriter.create(
            vector.InsertStridedSlice, value=part, dest=sums, offsets=offsets(start)
        ).result
    return sums
