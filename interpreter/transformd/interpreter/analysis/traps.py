"""Ops that MLIR declares safe to run on any operands, though hardware traps on some."""

from __future__ import annotations

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.ir.core import IntegerAttr, Operation
from transformd.ir.dialects import arith


def is_risky_remainder(op: Operation) -> bool:
    if not isinstance(op, arith.RemSI | arith.RemUI):
        return False
    divisor = constant_scalar(op.operands[1])
    return not (isinstance(divisor, IntegerAttr) and divisor.signed > 0)
