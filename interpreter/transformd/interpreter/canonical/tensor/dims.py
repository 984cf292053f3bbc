"""Rules for tensor.dim."""

from __future__ import annotations

from typing import Any

from transformd.interpreter.build.casts import uncast
from transformd.interpreter.build.indices import as_value, index_constant
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.build.shapes import as_index, as_operand
from transformd.ir.core import Value
from transformd.ir.define import merge_mixed
from transformd.ir.dialects import memref, tensor
from transformd.ir.dialects.shaped import has_dimensions
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.rewrite import Point, Rewriter


@folds.on(tensor.Dim)
def dim_given_by_operand(op: tensor.Dim, rewriter: Rewriter) -> Value | bool | None:
    """dim(generate(sizes) or extract_slice(sizes), i) -> sizes[i], and dim(cast(x)) -> dim(x)"""
    maker = op.source.op
    if not isinstance(maker, tensor.Generate | tensor.ExtractSlice | tensor.Cast):
        return None
    if (axis := op.axis) is None:
        return None
    if isinstance(maker, tensor.Cast):
        if source := uncast(op.source):
            rewriter.set_operand(op, 0, source)
        return source is not None
    sizes = maker.sizes
    return as_operand(sizes[axis]) if len(sizes) == maker.result.type.rank else None


@patterns.on(tensor.Dim)
def dim_of_same_shape(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """dim(cast(x)) -> dim(x), dim(to_tensor(m)) -> dim(m), and dim(op(outs(x))) -> dim(x)"""
    maker = op.source.op
    if isinstance(maker, tensor.Cast) and has_dimensions(maker.source.type):
        rewriter.replace_with(op, tensor.Dim, source=maker.source, index=op.index)
    elif maker and maker.name == "bufferization.to_tensor":  # that dialect need not load
        rewriter.replace_with(op, memref.Dim, source=maker.operands[0], index=op.index)
    elif isinstance(maker, DestinationStyle):
        rewriter.set_operand(op, 0, maker.inits[op.source.index])
    else:
        return False
    return True


@patterns.on(tensor.Dim)
def dim_of_empty(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """dim(empty(sizes) or alloc_tensor(sizes), i) -> sizes[i]"""
    maker: Any = op.source.op
    is_allocation = maker and maker.name == "bufferization.alloc_tensor"
    if not (is_allocation or isinstance(maker, tensor.Empty)) or (axis := op.axis) is None:
        return False
    if is_allocation and maker.copy:
        rewriter.replace_with(
            op, tensor.Dim, source=maker.copy, index=index_constant(rewriter, axis)
        )
    else:
        rewriter.replace(
            op,
            [as_value(rewriter, merge_mixed(maker.result.type.shape, maker.dynamic_sizes)[axis])],
        )
    return True


@patterns.on(tensor.Dim)
def dim_of_reshape(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """dim(reshape(x, shape), i) -> shape[i]"""
    reshape = op.source.defined_by(tensor.Reshape)
    if reshape is None:
        return False
    with rewriter.at(Point.after(op)):
        size = rewriter.create(tensor.Extract, tensor=reshape.shape, indices=[op.index]).result
        rewriter.replace(op, [as_index(rewriter, size)])
    return True
