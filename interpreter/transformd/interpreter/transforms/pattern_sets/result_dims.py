"""Asks an op's operands for the sizes of its results, so that nothing runs just to be measured."""

from __future__ import annotations

from transformd.interpreter.build.indices import as_value
from transformd.interpreter.build.shapes import result_sizes
from transformd.ir.dialects import scf, tensor
from transformd.ir.dialects.shaped import DimLike
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()


@RULES.on(DimLike)
def dim_of_result(op: DimLike, rewriter: Rewriter) -> bool:
    """dim(f(xs), i) -> that size in terms of xs"""
    if (axis := op.axis) is None or (sizes := result_sizes(rewriter, op.source)) is None:
        return False
    rewriter.replace(op, [as_value(rewriter, sizes[axis])])
    return True


@RULES.on(tensor.Dim)
def dim_of_shared_output(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """dim(a forall's shared output) -> dim(its initial value)"""
    body = None if op.source.op else op.source.block
    loop = body.parent if body else None
    if body is None or not isinstance(loop, scf.Forall):
        return False
    rewriter.set_operand(op, 0, loop.inits[op.source.index - len(body.arguments)])
    return True
