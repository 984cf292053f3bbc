"""Rules for reductions over a single element."""

from __future__ import annotations

from transformd.interpreter.build.arithmetic import select
from transformd.interpreter.build.rules import create_folded, patterns
from transformd.interpreter.build.vectors import combiner_of, shape_of
from transformd.ir.core import FloatType, Operation, Type, Value, VectorType, element_of
from transformd.ir.dialects import vector
from transformd.ir.dialects.vector import Extent, extents_of
from transformd.ir.rewrite import Rewriter


def _as_result(rewriter: Rewriter, value: Value, result: Type) -> Value:
    """`value` without its dimensions of size 1 that `result` lacks."""
    if isinstance(result, VectorType):
        type = result.with_element(element_of(value.type))
        return rewriter.create(vector.ShapeCast, source=value, result=type).result
    return rewriter.create(vector.Extract, source=value, position=[0] * len(shape_of(value))).result


def _unwrap(
    rewriter: Rewriter, op: vector.Reduction | vector.MultiReduction
) -> tuple[Operation, Value | None, Value]:
    """The op to replace, and the mask and the source in the shape of the result."""
    root = op.parent if isinstance(op.parent, vector.Mask) else op
    rewriter.set_before(root)
    mask = (
        _as_result(rewriter, root.mask, op.result.type) if isinstance(root, vector.Mask) else None
    )
    return root, mask, _as_result(rewriter, op.source, op.result.type)


@patterns.on(vector.MultiReduction)
def reduction_of_unit_axes(op: vector.MultiReduction, rewriter: Rewriter) -> bool:
    """multi_reduction(x, acc) -> acc + x, where each reduced axis has size 1"""
    combiner, extents = combiner_of(op.kind, op.result.type), enumerate(extents_of(op.source.type))
    if not combiner or any(e != Extent(1) for axis, e in extents if axis in op.reduction_dims):
        return False
    root, mask, source = _unwrap(rewriter, op)
    total = create_folded(rewriter, combiner, lhs=op.acc, rhs=source)
    rewriter.replace(root, [select(rewriter, mask, total, op.acc) if mask else total])
    return True


@patterns.on(vector.Reduction)
def reduction_of_one_element(op: vector.Reduction, rewriter: Rewriter) -> bool:
    """reduction([x], acc) -> x + acc. Under a mask it takes an `acc`, for when the lane is off"""
    combiner = combiner_of(op.kind, op.result.type)
    if not combiner or op.source.type.count != 1 or op.source.type.is_scalable:
        return False
    if not op.acc and isinstance(op.parent, vector.Mask):
        return False
    root, mask, total = _unwrap(rewriter, op)
    if op.acc:
        flags = {"fastmath": op.fastmath} if isinstance(total.type, FloatType) else {}
        total = create_folded(rewriter, combiner, lhs=total, rhs=op.acc, **flags)
        total = select(rewriter, mask, total, op.acc) if mask else total
    rewriter.replace(root, [total])
    return True
