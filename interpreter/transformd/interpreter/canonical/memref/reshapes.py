"""Rules that move a cast past expand_shape and collapse_shape."""

from __future__ import annotations

from transformd.interpreter.build.casts import replace_by_cast, uncast
from transformd.interpreter.build.rules import patterns
from transformd.interpreter.build.slices import inline_constants
from transformd.ir.core import MemRefType
from transformd.ir.dialects import memref
from transformd.ir.dialects.reassociation import collapsed_shape
from transformd.ir.dialects.slicing import static_shape
from transformd.ir.rewrite import Rewriter


@patterns.on(memref.CollapseShape)
def collapse_of_cast(op: memref.CollapseShape, rewriter: Rewriter) -> bool:
    """collapse(cast(x)) -> cast(collapse(x))"""
    source, groups = uncast(op.src), op.reassociation
    if source is None or not isinstance(source.type, MemRefType):
        return False
    type = op.collapsed_type(source.type, groups)
    if type is None:
        return False
    if type is op.result.type:
        rewriter.set_operand(op, 0, source)
    else:
        new = rewriter.create(memref.CollapseShape, src=source, reassociation=groups, result=type)
        replace_by_cast(rewriter, op, new.result)
    return True


@patterns.on(memref.ExpandShape)
def expand_of_cast(op: memref.ExpandShape, rewriter: Rewriter) -> bool:
    """expand(cast(x), constants) -> cast(expand(x, numbers)), if those account for x's shape"""
    source, groups = uncast(op.src), op.reassociation
    if source is None or not isinstance(source.type, MemRefType):
        return False
    sizes = inline_constants(op.output_shape)
    shape = static_shape(sizes)
    if collapsed_shape(shape, groups) != source.type.shape:
        return False
    type = op.expanded_type(source.type, shape, groups)
    new = rewriter.create(
        memref.ExpandShape, src=source, reassociation=groups, output_shape=sizes, result=type
    )
    replace_by_cast(rewriter, op, new.result)
    return True
