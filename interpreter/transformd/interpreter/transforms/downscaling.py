"""Turns a 2-D convolution or pooling whose window covers one row, or one column, into a 1-D one."""

from __future__ import annotations

from transformd.interpreter.build.shapes import insert_slice, legal_offsets, shaped_type, sizes_of
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import I64, Attribute, DenseElementsAttr, Operation, Value, VectorType
from transformd.ir.dialects import linalg, tensor
from transformd.ir.dialects.slicing import without
from transformd.ir.rewrite import Rewriter

_ONE_DIMENSIONAL: dict[type[Operation], type[linalg.Windowed]] = {
    linalg.Conv2D: linalg.Conv1D,
    linalg.Conv2DNhwcHwcf: linalg.Conv1DNwcWcf,
    linalg.Conv2DNchwFchw: linalg.Conv1DNcwFcw,
    linalg.DepthwiseConv2DNhwcHwc: linalg.DepthwiseConv1DNwcWc,
    **{
        kind: linalg.POOLING_OPS[image.replace("h", ""), function]
        for (image, function), kind in linalg.POOLING_OPS.items()
        if image in ("nhwc", "nchw")
    },
}


def downscale(rewriter: Rewriter, op: linalg.Structured) -> linalg.Windowed:
    kind = _ONE_DIMENSIONAL.get(type(op))
    if kind is None or not isinstance(op, linalg.Windowed):
        raise CannotApply(f"'{op.name}' is not a 2-D convolution or pooling that has a 1-D form")
    if not op.has_tensor_semantics:
        raise CannotApply("the op must be on tensors")
    letter = next((letter for letter in "hw" if _is_unit(op, letter)), None)
    if letter is None:
        raise CannotApply(
            "the window and the output must both be 1 high, or both 1 wide: tile those loops by 1"
        )
    axes = [layout.lower().index(letter) for layout in op.layouts]
    *inputs, init = (_first(rewriter, *each) for each in zip(op.operands, axes, strict=True))
    kept = int(letter == "h")
    steps: dict[str, Attribute] = {
        key: DenseElementsAttr.from_scalars(VectorType((1,), I64), [both[kept]])
        for key, both in (("strides", op.strides), ("dilations", op.dilations))
        if key in kind.schema.own_keys
    }
    line = rewriter.create(kind, extra=steps, inputs=inputs, outputs=[init])
    sizes = sizes_of(rewriter, op.inits[0])
    rewriter.replace(
        op, [insert_slice(rewriter, line.results[0], op.inits[0], [0] * len(sizes), sizes)]
    )
    return line


def _is_unit(op: linalg.Windowed, letter: str) -> bool:
    return all(
        op.static_loop_ranges[op.loops.index(each)] == 1 for each in (letter, letter.upper())
    )


def _first(rewriter: Rewriter, value: Value, axis: int) -> Value:
    """The elements at index 0 of an axis. An image may have more, which no window reaches."""
    type, sizes = shaped_type(value), sizes_of(rewriter, value)
    sizes[axis] = 1
    return rewriter.create(
        tensor.ExtractSlice,
        source=value,
        offsets=legal_offsets(rewriter, value, [0] * type.rank),
        sizes=sizes,
        strides=[1] * type.rank,
        result=type.with_shape(without(type.shape, [axis])),
    ).result
