"""Patterns of tensor ops that look through loops."""

from __future__ import annotations

from transformd.interpreter.build.rules import patterns
from transformd.ir.dialects import scf, tensor
from transformd.ir.rewrite import Rewriter


@patterns.on(tensor.Dim)
def dim_of_forall(op: tensor.Dim, rewriter: Rewriter) -> bool:
    """dim(forall shared_outs(x), i) -> dim(x, i)"""
    loop = op.source.defined_by(scf.Forall)
    if loop is None:
        return False
    rewriter.set_operand(op, 0, loop.shared_outs[op.source.index])
    return True
