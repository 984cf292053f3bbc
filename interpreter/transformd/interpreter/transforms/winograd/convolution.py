"""Spells a convolution as Winograd's three transforms around a batch of matrix products."""

from __future__ import annotations

import math
from collections.abc import Sequence

from transformd.interpreter.build.layouts import expand, pad_with
from transformd.interpreter.build.shapes import collapsed, empty_tensor, shaped_type, slice_of
from transformd.interpreter.legality.conditions import Assumption
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import FloatAttr, FloatType, RankedTensorType, Type, Value
from transformd.ir.dialects import arith, linalg
from transformd.ir.rewrite import Rewriter

_TILE_GROUPS = ((0, 1), (2, 3, 4), (5,))


def number(rewriter: Rewriter, value: float, type: Type) -> Value:
    assert isinstance(type, FloatType)
    return rewriter.create(arith.Constant, value=FloatAttr.of(value, type), result=type).result


def _check(op: linalg.Windowed, r: int) -> None:
    if not all(isinstance(t, RankedTensorType) and t.is_static for t in op.operand_types):
        raise CannotApply("its operands must be tensors of static shapes")
    if not all(isinstance(shaped_type(value).element, FloatType) for value in op.operands):
        raise CannotApply("its elements must be floats, since the transforms take fractions")
    if {*op.strides, *op.dilations} != {1}:
        raise CannotApply("its strides and dilations must be 1")
    if shaped_type(op.operands[1]).shape[1:3] not in ((r, r), (r, 1), (1, r)):
        raise CannotApply(f"with this `fmr`, its filter must be {r}x{r}, {r}x1 or 1x{r}")


def _resized(rewriter: Rewriter, value: Value, shape: Sequence[int]) -> Value:
    """Cut or padded with zeros at the far end of each axis."""
    type = shaped_type(value)
    kept = tuple(map(min, type.shape, shape))
    if kept != type.shape:
        value = slice_of(rewriter, value, [0] * type.rank, kept)
    if kept == tuple(shape):
        return value
    high = [wanted - size for wanted, size in zip(shape, kept, strict=True)]
    return pad_with(rewriter, value, number(rewriter, 0, type.element), shape, high).result


def winograd_conv2d(rewriter: Rewriter, op: linalg.Windowed, fmr: str) -> Value:
    """Replaces an `nhwc_fhwc` convolution, and returns the new result."""
    m, r = map(int, fmr.split("_")[1:])
    _check(op, r)
    require(rewriter, Assumption(op, "the image and the filter hold only finite numbers"))
    image, filter, output = op.operands
    (filters, *window, channels), result = shaped_type(filter).shape, shaped_type(output)
    batch, *extents, _ = result.shape
    steps = [1 if size == 1 else m for size in window]
    tile = [step + size - 1 for step, size in zip(steps, window, strict=True)]
    counts = [-(-extent // step) for extent, step in zip(extents, steps, strict=True)]
    covered = [count * step for count, step in zip(counts, steps, strict=True)]

    def transformed(kind: type[linalg.Winograd], source: Value, shape: Sequence[int]) -> Value:
        return _stage(
            rewriter, kind, fmr, source, empty_tensor(rewriter, shape, shaped_type(source).element)
        )

    filter = transformed(linalg.WinogradFilterTransform, filter, [*tile, channels, filters])
    read = [size + each - 1 for size, each in zip(covered, window, strict=True)]
    image = _resized(rewriter, image, [batch, *read, channels])
    image = transformed(linalg.WinogradInputTransform, image, [*tile, *counts, batch, channels])
    filter = collapsed(rewriter, filter, ((0, 1), (2,), (3,)))
    image = collapsed(rewriter, image, _TILE_GROUPS)
    empty = empty_tensor(
        rewriter, [math.prod(tile), math.prod(counts) * batch, filters], result.element
    )
    zeros = rewriter.create(
        linalg.Fill, inputs=[number(rewriter, 0, result.element)], outputs=[empty]
    )
    product = rewriter.create(linalg.BatchMatmul, inputs=[image, filter], outputs=zeros.results)
    tiles = result.with_shape([*tile, *counts, batch, filters])
    value = expand(rewriter, product.results[0], _TILE_GROUPS, tiles)
    output = _resized(rewriter, output, [batch, *covered, filters])
    value = _stage(rewriter, linalg.WinogradOutputTransform, fmr, value, output)
    value = _resized(rewriter, value, result.shape)
    rewriter.replace(op, [value])
    return value


def _stage(
    rewriter: Rewriter, kind: type[linalg.Winograd], fmr: str, source: Value, output: Value
) -> Value:
    fields = {kind.schema.operands[0].name: source, "output": output, "result": output.type}
    return rewriter.insert(kind.build(rewriter.location, None, fmr=fmr, **fields)).results[0]
