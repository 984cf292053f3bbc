"""Patterns of the func dialect."""

from __future__ import annotations

from transformd.interpreter.build.rules import patterns
from transformd.ir.dialects import func
from transformd.ir.rewrite import Rewriter


@patterns.on(func.CallIndirect)
def known_callee(op: func.CallIndirect, rewriter: Rewriter) -> bool:
    """call_indirect(constant @f) -> call @f"""
    callee = op.callee.defined_by(func.Constant)
    if callee is None:
        return False
    rewriter.replace_with(
        op, func.Call, callee=callee.value, arguments=op.arguments, outputs=op.result_types
    )
    return True
