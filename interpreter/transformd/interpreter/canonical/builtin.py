"""Folds of the builtin dialect."""

from __future__ import annotations

from transformd.interpreter.build.rules import folds
from transformd.ir.core import Value
from transformd.ir.dialects.builtin import UnrealizedConversionCast
from transformd.ir.rewrite import Rewriter


@folds.on(UnrealizedConversionCast)
def needless_cast(op: UnrealizedConversionCast, rewriter: Rewriter) -> list[Value] | None:
    """A cast that changes no type, or undoes another, is the values that it began with."""
    if op.operand_types == op.result_types:
        return op.inputs
    inner = op.inputs[0].defined_by(UnrealizedConversionCast) if op.inputs else None
    is_undone = inner and inner.outputs == op.inputs and inner.operand_types == op.result_types
    return inner.inputs if inner and is_undone else None
