"""Folds that tensors and memrefs share: of `dim`, of `rank`, and of a cast that changes nothing."""

from __future__ import annotations

from transformd.interpreter.build.rules import folds
from transformd.interpreter.build.shapes import shaped_type
from transformd.ir.core import DYNAMIC, INDEX, IntegerAttr, ShapedType, Value
from transformd.ir.dialects import memref, tensor
from transformd.ir.dialects.shaped import ContainerCast, DimLike
from transformd.ir.rewrite import Rewriter


@folds.on(DimLike, benefit=2)
def static_dim(op: DimLike, rewriter: Rewriter) -> IntegerAttr | None:
    """dim(x, i) -> the size that x's type has"""
    axis = op.axis
    size = DYNAMIC if axis is None else shaped_type(op.source).shape[axis]
    return None if size == DYNAMIC else IntegerAttr(size, INDEX)


@folds.on(tensor.Rank, memref.Rank)
def static_rank(op: tensor.Rank | memref.Rank, rewriter: Rewriter) -> IntegerAttr | None:
    """rank(x) -> the rank that x's type has"""
    type = op.operands[0].type
    return IntegerAttr(type.rank, INDEX) if isinstance(type, ShapedType) else None


@folds.on(ContainerCast, benefit=0)
def cast_to_same_type(op: ContainerCast, rewriter: Rewriter) -> Value | None:
    """cast(x : T to T) -> x"""
    return op.source if op.source.type is op.result.type else None
