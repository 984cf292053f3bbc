"""Transposes one operand of a matmul or a convolution, and the op to suit."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.shapes import dim, empty_tensor, shaped_type
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.reordering import require_independent
from transformd.ir.core import MemRefType, Operation, Value
from transformd.ir.define import registry, split_mixed
from transformd.ir.dialects import linalg, memref
from transformd.ir.rewrite import Rewriter

_FILTERS_LAST = {
    "linalg.conv_2d_nhwc_fhwc": "linalg.conv_2d_nhwc_hwcf",
    "linalg.conv_2d_nhwc_fhwc_q": "linalg.conv_2d_nhwc_hwcf_q",
}


def transpose_into(
    rewriter: Rewriter, source: Value, init: Value, permutation: Sequence[int]
) -> Value:
    op = rewriter.create(linalg.Transpose, input=source, init=init, permutation=tuple(permutation))
    return op.results[0] if op.results else init


def transposed(rewriter: Rewriter, source: Value, permutation: Sequence[int]) -> Value:
    """A new tensor or buffer, whose axis `n` is axis `permutation[n]` of `source`."""
    type = shaped_type(source)
    sizes = [dim(rewriter, source, axis) for axis in permutation]
    if not isinstance(type, MemRefType):
        return transpose_into(
            rewriter, source, empty_tensor(rewriter, sizes, type.element), permutation
        )
    shape, dynamic = split_mixed(sizes)
    buffer = rewriter.create(
        memref.Alloc, dynamic_sizes=dynamic, memref=MemRefType(shape, type.element)
    )
    return transpose_into(rewriter, source, buffer.memref, permutation)


def transpose_matmul(rewriter: Rewriter, op: Operation, number: int) -> Operation:
    """A @ B -> the same product, reading input `number` from its transpose"""
    if not isinstance(op, linalg.Matmul | linalg.BatchMatmul):
        raise CannotApply(f"'{op.name}' is neither 'linalg.matmul' nor 'linalg.batch_matmul'")
    if not op.has_default_maps:
        raise CannotApply("the op already has `indexing_maps` of its own")
    if not op.has_tensor_semantics:
        raise CannotApply("the op must be on tensors")
    inputs, maps = op.inputs, list(op.maps)
    *batch, row, column = range(len(maps[number].results))
    order = [*batch, column, row]
    inputs[number] = transposed(rewriter, inputs[number], order)
    maps[number] = maps[number].with_results(maps[number].results[axis] for axis in order)
    cast = op.cast if "cast" in op.attributes else None
    return rewriter.replace_with(
        op, type(op), inputs=inputs, outputs=op.inits, indexing_maps=maps, cast=cast
    )


def transpose_filter(rewriter: Rewriter, op: linalg.Structured) -> Operation:
    """conv(image, fhwc) -> conv(image, hwcf)"""
    kind = registry.find_op(_FILTERS_LAST[op.name]) if op.name in _FILTERS_LAST else None
    if kind is None or not isinstance(op, linalg.Windowed):
        raise CannotApply(f"it applies to {' and '.join(_FILTERS_LAST)}, not to '{op.name}'")
    require_independent(rewriter, op, "through copies")
    image, filter, *zero_points = op.inputs
    inputs = [image, transposed(rewriter, filter, (1, 2, 3, 0)), *zero_points]
    steps = {"strides": op.strides, "dilations": op.dilations}
    new = kind.build(op.location, None, inputs=inputs, outputs=op.inits, **steps)
    new.attributes |= {key: op.attributes[key] for key in steps if key in op.attributes}
    rewriter.replace(op, rewriter.insert(new).results)
    return new
