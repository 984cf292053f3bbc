"""Folds and patterns of float arithmetic."""

from __future__ import annotations

import math
from functools import partial

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.canonical.numbers import reals
from transformd.interpreter.canonical.numbers.elements import evaluate, float_type, may_evaluate
from transformd.ir.core import FloatAttr, Value
from transformd.ir.core.traits import ConstantLike
from transformd.ir.dialects import arith
from transformd.ir.rewrite import Rewriter
from transformd.ir.rewrite.rules import Folded

# For each op: its kernel, and the rhs that leaves lhs as it is.
_LAWS: dict[type[arith.FloatBinary], tuple[reals.Kernel, float | None]] = {
    arith.AddF: (reals.add, -0.0),
    arith.SubF: (reals.subtract, 0.0),
    arith.MulF: (reals.multiply, 1.0),
    arith.DivF: (reals.divide, 1.0),
    arith.RemF: (reals.remainder, None),
    arith.MaximumF: (reals.maximum, -math.inf),
    arith.MinimumF: (reals.minimum, math.inf),
    arith.MaxNumF: (reals.maximum_number, math.nan),
    arith.MinNumF: (reals.minimum_number, math.nan),
}


def _is_float(value: Value, number: float) -> bool:
    """The zeros differ here, and all NaNs are alike."""
    found = constant_scalar(value)
    if not isinstance(found, FloatAttr) or (found.value != number and number == number):
        return False
    actual = reals.exact(found.bits, found.type)
    return (isinstance(actual, float) and actual.hex() == number.hex()) or actual == number != 0


@folds.on(arith.MaximumF, arith.MinimumF, arith.MaxNumF, arith.MinNumF)
def extremum_of_one(op: arith.FloatBinary, rewriter: Rewriter) -> Value | None:
    """max(x, x) -> x"""
    return op.lhs if op.lhs is op.rhs else None


@folds.on(arith.MulF, behind=ConstantLike)
def times_zero(op: arith.MulF, rewriter: Rewriter) -> Value | None:
    """x * 0 -> 0, where neither NaNs nor the sign of zero matter"""
    is_zero = op.fastmath >= {"nnan", "nsz"} and any(_is_float(op.rhs, z) for z in (0.0, -0.0))
    return op.rhs if is_zero else None


@folds.on(arith.FloatBinary, behind=ConstantLike)
def constant_floats(op: arith.FloatBinary, rewriter: Rewriter) -> Folded | None:
    """x * 1 -> x and its kin; an op of constants is a constant"""
    kernel, neutral = _LAWS[type(op)]
    if neutral is not None and _is_float(op.rhs, neutral):
        return op.lhs
    if not may_evaluate(op):
        return None
    return evaluate(op, partial(kernel, float_type(op.result)))


@folds.on(arith.NegF)
def negation(op: arith.NegF, rewriter: Rewriter) -> Folded | None:
    """-(-x) -> x, and constants"""
    if inner := op.input.defined_by(arith.NegF):
        return inner.input
    type = float_type(op.result)
    return evaluate(op, lambda a: reals.with_sign(a, type, negative=not reals.is_negative(a, type)))


@patterns.on(arith.MulF, arith.DivF, behind=arith.NegF)
def signs_cancel(op: arith.FloatBinary, rewriter: Rewriter) -> bool:
    """-x * -y -> x * y, -x / -y -> x / y"""
    lhs, rhs = op.lhs.op, op.rhs.op
    if not isinstance(lhs, arith.NegF) or not isinstance(rhs, arith.NegF):
        return False
    rewriter.replace_with(op, type(op), lhs=lhs.input, rhs=rhs.input, fastmath=op.fastmath)
    return True
