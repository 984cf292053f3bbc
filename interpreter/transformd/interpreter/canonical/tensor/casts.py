"""Rules for tensor.cast and tensor.bitcast."""

from __future__ import annotations

from transformd.interpreter.build.casts import absorb_tensor_casts, cast, refines
from transformd.interpreter.build.rules import patterns
from transformd.interpreter.build.shapes import shaped_type
from transformd.interpreter.build.slices import StridedBox, sizes_known_from
from transformd.ir.core import DYNAMIC, ShapedType
from transformd.ir.define import split_mixed
from transformd.ir.dialects import tensor
from transformd.ir.rewrite import Rewriter


@patterns.on(tensor.Bitcast)
def bitcast_of_bitcast(op: tensor.Bitcast, rewriter: Rewriter) -> bool:
    """bitcast(bitcast(x)) -> bitcast(x)"""
    inner = op.source.defined_by(tensor.Bitcast)
    if inner is None or not op.converts(inner.source.type, op.result.type):
        return False
    rewriter.replace_with(op, tensor.Bitcast, source=inner.source, result=op.result.type)
    return True


@patterns.on(tensor.Cast, behind=tensor.Cast)
def cast_of_cast(op: tensor.Cast, rewriter: Rewriter) -> bool:
    """cast(cast(x)) -> cast(x), if the type in the middle asserts nothing of its own"""
    inner = op.source.defined_by(tensor.Cast)
    if inner is None or not op.converts(inner.source.type, op.result.type):
        return False
    middle = op.source.type
    if isinstance(middle, ShapedType):
        ends = [
            end.shape for end in (inner.source.type, op.result.type) if isinstance(end, ShapedType)
        ]
        columns = zip(middle.shape, *ends, strict=True)
        if not ends or any(sizes[0] != DYNAMIC and sizes[0] not in sizes[1:] for sizes in columns):
            return False
    rewriter.replace(op, [cast(rewriter, inner.source, op.result.type)])
    return True


@patterns.on(tensor.Cast, behind=tensor.ExtractSlice)
def cast_of_slice(op: tensor.Cast, rewriter: Rewriter) -> bool:
    """cast(extract_slice(x)) -> extract_slice(x), with the sizes that the cast adds"""
    inner, type = op.source.defined_by(tensor.ExtractSlice), op.result.type
    if inner is None or type is op.source.type or not refines(type, op.source.type):
        return False
    sizes = sizes_known_from(inner.sizes, inner.dropped_dims, shaped_type(op.result).shape)
    box = StridedBox.of(inner)._replace(sizes=sizes)
    if not box.fits(inner.source.type.shape):
        return False
    rewriter.replace_with(
        op, tensor.ExtractSlice, source=inner.source, result=type, **box._asdict()
    )
    return True


@patterns.on(tensor.Cast, behind=tensor.Empty)
def cast_of_empty(op: tensor.Cast, rewriter: Rewriter) -> bool:
    """cast(empty(sizes)) -> empty, with the sizes that the cast adds"""
    empty, type = op.source.defined_by(tensor.Empty), op.result.type
    if empty is None or not refines(type, op.source.type):
        return False
    _, dynamic = split_mixed(sizes_known_from(empty.sizes, (), shaped_type(op.result).shape))
    rewriter.replace_with(op, tensor.Empty, dynamic_sizes=dynamic, result=type)
    return True


patterns.on(tensor.Insert, behind=tensor.Cast)(absorb_tensor_casts)
