"""Moves broadcasts and transposes past elementwise ops, and extractions in front of them."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.build.layouts import sorting_order
from transformd.interpreter.build.vectors import uniform_as
from transformd.ir.core import (
    IRMapping,
    Operation,
    Type,
    Value,
    VectorType,
    element_of,
    with_element,
)
from transformd.ir.core.traits import ConstantLike, Elementwise
from transformd.ir.dialects import arith, vector
from transformd.ir.dialects.arith.arithmetic import ElementwiseOp
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()


def _maps_vectors(op: Operation) -> bool:
    types = op.operand_types + op.result_types
    is_single = Elementwise in op.traits and len(op.results) == 1
    return is_single and all(isinstance(type, VectorType) for type in types)


def _is_constant(value: Value) -> bool:
    return value.op is not None and ConstantLike in value.op.traits


def _reshaped(rewriter: Rewriter, op: Operation, operands: Sequence[Value], like: Type) -> Value:
    """`op` on other operands, with a result of the shape of `like`."""
    type = with_element(like, element_of(op.results[0].type))
    return rewriter.insert(IRMapping().clone(op, operands, [type])).results[0]


@RULES.on(ElementwiseOp, vector.FMA)
def past_transposes(op: Operation, rewriter: Rewriter) -> bool:
    """f(transpose(x), transpose(y)) -> transpose(f(x, y)), where a constant may stand for either"""
    varying = [value for value in op.operands if not _is_constant(value)]
    found = [each for value in varying if (each := value.defined_by(vector.Transpose))]
    if not found or len(found) != len(varying) or not _maps_vectors(op):
        return False
    order = found[0].permutation
    if any(each.permutation != order for each in found):
        return False

    def before(value: Value) -> Value:
        if transpose := value.defined_by(vector.Transpose):
            return transpose.source
        return rewriter.create(
            vector.Transpose, source=value, permutation=sorting_order(order)
        ).result

    result = _reshaped(rewriter, op, [before(value) for value in op.operands], found[0].source.type)
    rewriter.replace_with(op, vector.Transpose, source=result, permutation=order)
    return True


@RULES.on(ElementwiseOp)
def past_broadcasts(op: Operation, rewriter: Rewriter) -> bool:
    """f(broadcast(x), broadcast(y)) -> broadcast(f(x, y)), where a splat may stand for either"""
    varying = [value for value in op.operands if constant_scalar(value) is None]
    found = [each for value in varying if (each := value.defined_by(vector.Broadcast))]
    if not found or len(found) != len(varying) or not _maps_vectors(op):
        return False
    like = found[0].source.type
    if any(with_element(each.source.type, element_of(like)) is not like for each in found):
        return False

    def before(value: Value) -> Value:
        if broadcast := value.defined_by(vector.Broadcast):
            return broadcast.source
        type = with_element(like, element_of(value.type))
        return rewriter.create(arith.Constant, value=uniform_as(value, type), result=type).result

    result = _reshaped(rewriter, op, [before(value) for value in op.operands], like)
    rewriter.replace_with(op, vector.Broadcast, source=result, result=op.results[0].type)
    return True


@RULES.on(vector.Extract)
def extract_first(op: vector.Extract, rewriter: Rewriter) -> bool:
    """extract(f(x, y), p) -> f(extract(x, p), extract(y, p)), if nothing else uses all of f"""
    whole = op.source.op
    if not isinstance(whole, ElementwiseOp) or not _maps_vectors(whole):
        return False
    is_alike = all(type is whole.operands[0].type for type in whole.operand_types)
    if not (is_alike and op.source.has_one_use and op.is_static and op.is_exact):
        return False
    if vector.POISON_INDEX in op.position:
        return False
    rewriter.set_before(whole)
    parts = [
        rewriter.create(vector.Extract, source=value, position=op.position).result
        for value in whole.operands
    ]
    rewriter.replace(op, [_reshaped(rewriter, whole, parts, op.result.type)])
    rewriter.erase(whole)
    return True
