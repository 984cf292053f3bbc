"""Rules for arith ops whose operands come from vector ops. They do not load that dialect."""

from __future__ import annotations

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.build.rules import patterns
from transformd.ir.core import FloatAttr, IRMapping, Operation
from transformd.ir.core.attributes import EnumAttr
from transformd.ir.dialects import arith
from transformd.ir.rewrite import Rewriter


@patterns.on(arith.AddI, arith.AddF)
def add_into_contraction(op: Operation, rewriter: Rewriter) -> bool:
    """contract(a, b, 0) + c -> contract(a, b, c)"""
    for product, addend in (op.operands, op.operands[::-1]):
        maker = product.op
        if maker is None or maker.name != "vector.contract":
            continue
        lhs, rhs, acc = maker.operands
        start = constant_scalar(acc)
        is_zero = start and not (start.bits if isinstance(start, FloatAttr) else start.value)
        if is_zero and maker.attributes["kind"] is EnumAttr("vector.kind", "add"):
            contraction = IRMapping().clone(maker)
            contraction.set_operands([lhs, rhs, addend])
            rewriter.replace(op, rewriter.insert(contraction).results)
            return True
    return False
