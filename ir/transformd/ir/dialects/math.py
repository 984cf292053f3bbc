"""The math dialect."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.define import attribute, operand, result_of
from transformd.ir.define.constraints import BoolLike, FloatLike, IntegerLike
from transformd.ir.dialects.arith import (
    FASTMATH,
    NO_FLAGS,
    ElementwiseOp,
    FastMath,
    SameTypes,
    bools_like,
)


class MathOp(ElementwiseOp):
    """The families here are apart from arith's, so that rules for those do not reach these."""


class FloatOp(MathOp):
    fastmath = attribute(FastMath, default=NO_FLAGS)


class FloatUnary(SameTypes, FloatOp):
    input = operand(FloatLike)
    result = result_of(FloatLike, like="input")
    syntax = f"input {FASTMATH} attributes ':' type(input)"


class FloatBinary(SameTypes, FloatOp):
    lhs = operand(FloatLike)
    rhs = operand(FloatLike, like="lhs")
    result = result_of(FloatLike, like="lhs")
    syntax = f"lhs ',' rhs {FASTMATH} attributes ':' type(lhs)"


class Classification(FloatOp):
    input = operand(FloatLike)
    result = result_of(BoolLike, like=("input", bools_like))
    syntax = "input attributes ':' type(input)"


class IntegerUnary(SameTypes, MathOp):
    input = operand(IntegerLike)
    result = result_of(IntegerLike, like="input")
    syntax = "input attributes ':' type(input)"


class AbsF(FloatUnary, name="math.absf"):
    """The magnitude of a float."""


class Acos(FloatUnary, name="math.acos"):
    """The inverse cosine."""


class Acosh(FloatUnary, name="math.acosh"):
    """The inverse hyperbolic cosine."""


class Asin(FloatUnary, name="math.asin"):
    """The inverse sine."""


class Asinh(FloatUnary, name="math.asinh"):
    """The inverse hyperbolic sine."""


class Atan(FloatUnary, name="math.atan"):
    """The inverse tangent."""


class Atanh(FloatUnary, name="math.atanh"):
    """The inverse hyperbolic tangent."""


class Cbrt(FloatUnary, name="math.cbrt"):
    """The cube root."""


class Ceil(FloatUnary, name="math.ceil"):
    """Rounds up to a whole number."""


class Cos(FloatUnary, name="math.cos"):
    """The cosine."""


class Cosh(FloatUnary, name="math.cosh"):
    """The hyperbolic cosine."""


class Erf(FloatUnary, name="math.erf"):
    """The error function."""


class Erfc(FloatUnary, name="math.erfc"):
    """One minus the error function."""


class Exp(FloatUnary, name="math.exp"):
    """e to a power."""


class Exp2(FloatUnary, name="math.exp2"):
    """2 to a power."""


class ExpM1(FloatUnary, name="math.expm1"):
    """e to a power, minus one."""


class Floor(FloatUnary, name="math.floor"):
    """Rounds down to a whole number."""


class Log(FloatUnary, name="math.log"):
    """The natural logarithm."""


class Log10(FloatUnary, name="math.log10"):
    """The logarithm to base 10."""


class Log1p(FloatUnary, name="math.log1p"):
    """The natural logarithm of one plus a number."""


class Log2(FloatUnary, name="math.log2"):
    """The logarithm to base 2."""


class Round(FloatUnary, name="math.round"):
    """The nearest whole number, with ties away from zero."""


class RoundEven(FloatUnary, name="math.roundeven"):
    """The nearest whole number, with ties to even."""


class Rsqrt(FloatUnary, name="math.rsqrt"):
    """One over the square root."""


class Sin(FloatUnary, name="math.sin"):
    """The sine."""


class Sinh(FloatUnary, name="math.sinh"):
    """The hyperbolic sine."""


class Sqrt(FloatUnary, name="math.sqrt"):
    """The square root."""


class Tan(FloatUnary, name="math.tan"):
    """The tangent."""


class Tanh(FloatUnary, name="math.tanh"):
    """The hyperbolic tangent."""


class Trunc(FloatUnary, name="math.trunc"):
    """Rounds towards zero to a whole number."""


class Atan2(FloatBinary, name="math.atan2"):
    """The angle of the point (rhs, lhs)."""


class CopySign(FloatBinary, name="math.copysign"):
    """The magnitude of lhs with the sign of rhs."""


class PowF(FloatBinary, name="math.powf"):
    """A float to a float power."""


class IsFinite(Classification, name="math.isfinite"):
    """Whether a float is neither infinite nor NaN."""


class IsInf(Classification, name="math.isinf"):
    """Whether a float is infinite."""


class IsNaN(Classification, name="math.isnan"):
    """Whether a float is NaN."""


class IsNormal(Classification, name="math.isnormal"):
    """Whether a float is finite, and neither zero nor subnormal."""


class AbsI(IntegerUnary, name="math.absi"):
    """The magnitude of a signed integer."""


class CountLeadingZeros(IntegerUnary, name="math.ctlz"):
    """Counts the zero bits above the highest one."""


class CountTrailingZeros(IntegerUnary, name="math.cttz"):
    """Counts the zero bits below the lowest one."""


class CtPop(IntegerUnary, name="math.ctpop"):
    """Counts the one bits."""


class IPowI(SameTypes, MathOp, name="math.ipowi"):
    """A signed integer to a signed integer power."""

    lhs = operand(IntegerLike)
    rhs = operand(IntegerLike, like="lhs")
    result = result_of(IntegerLike, like="lhs")
    syntax = "lhs ',' rhs attributes ':' type(lhs)"


class FPowI(FloatOp, name="math.fpowi"):
    """A float to a signed integer power."""

    lhs = operand(FloatLike)
    rhs = operand(IntegerLike)
    result = result_of(FloatLike, like="lhs")
    syntax = f"lhs ',' rhs {FASTMATH} attributes ':' type(lhs) ',' type(rhs)"


class Fma(SameTypes, FloatOp, name="math.fma"):
    """a * b + c, rounded once."""

    a = operand(FloatLike)
    b = operand(FloatLike, like="a")
    c = operand(FloatLike, like="a")
    result = result_of(FloatLike, like="a")
    syntax = f"a ',' b ',' c {FASTMATH} attributes ':' type(a)"


class ClampF(SameTypes, FloatOp, name="math.clampf"):
    """The float of a range that is nearest to a value."""

    value = operand(FloatLike)
    min = operand(FloatLike, like="value")
    max = operand(FloatLike, like="value")
    result = result_of(FloatLike, like="value")
    syntax = f"value 'to' ' ' '[' min ',' max ']' {FASTMATH} attributes ':' type(value)"


class Sincos(FloatOp, name="math.sincos"):
    """The sine and the cosine of one angle."""

    input = operand(FloatLike)
    sin = result_of(FloatLike, like="input")
    cos = result_of(FloatLike, like="input")
    syntax = f"input {FASTMATH} attributes ':' type(input)"

    def result_names(self) -> Sequence[str]:
        return ("sin", "cos")
