"""Folds of the math dialect."""

from __future__ import annotations

import ctypes
import math as libm
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.build.rules import folds
from transformd.interpreter.canonical.numbers import reals
from transformd.interpreter.canonical.numbers.elements import evaluate, filled, float_type, width_of
from transformd.ir.core import F32, F64, Attribute, FloatAttr, FloatType, floats
from transformd.ir.core.attributes import as_signed
from transformd.ir.core.traits import ConstantLike
from transformd.ir.dialects import math
from transformd.ir.rewrite import Rewriter

_NAMESAKES = (
    "acos acosh asin asinh atan atan2 atanh cos cosh erf erfc exp exp2 expm1 log log10 log1p log2 "
    "sin sinh sqrt tan tanh"
)
_C_NAMES = {f"math.{name}": name for name in _NAMESAKES.split()} | {"math.powf": "pow"}
# Where each domain starts. Below that, and at -0, the op is left to run.
_LEAST = {"log": 0.0, "log10": 0.0, "log2": 0.0, "log1p": -1.0, "sqrt": 0.0}


@cache
def _c_function(name: str, arity: int, format: FloatType) -> Callable[..., float]:
    """The C library's, which gives infinities and NaNs where Python's raises, and has f32 forms."""
    number, suffix = (ctypes.c_float, "f") if format is F32 else (ctypes.c_double, "")
    return ctypes.CFUNCTYPE(number, *[number] * arity)((name + suffix, ctypes.CDLL(None)))


@folds.on(math.FloatUnary, math.FloatBinary, behind=ConstantLike)
def constant_function(op: math.FloatOp, rewriter: Rewriter) -> Attribute | None:
    """A function of f32 or f64 constants is a constant."""
    name, format = _C_NAMES.get(op.name, ""), float_type(op.results[0])

    def compute(*bits: int) -> int | None:
        arguments = [floats.decode(each, format) for each in bits]
        is_outside = name in _LEAST and libm.copysign(1, arguments[0] - _LEAST[name]) < 0
        if is_outside or format not in (F32, F64):
            return None
        return floats.encode(_c_function(name, len(bits), format)(*arguments), format)

    return evaluate(op, compute) if name else None


_ROUNDINGS: dict[type[math.FloatUnary], Callable[[Fraction], int]] = {
    math.Ceil: libm.ceil,
    math.Floor: libm.floor,
    math.Round: lambda x: libm.trunc(x + Fraction(1 if x > 0 else -1, 2)),
    math.RoundEven: round,
    math.Trunc: libm.trunc,
}


@folds.on(*_ROUNDINGS)
def constant_rounding(op: math.FloatUnary, rewriter: Rewriter) -> Attribute | None:
    """A rounded constant is a constant, with the same sign."""
    rounding, format = _ROUNDINGS[type(op)], float_type(op.result)

    def compute(bits: int) -> int | None:
        if format not in (F32, F64) and isinstance(op, math.Round | math.Trunc):
            return None
        value = reals.exact(bits, format)
        if not reals.is_finite(value):
            return reals.quieted(bits, format) if reals.is_nan(value) else bits
        whole = floats.encode(rounding(Fraction(value)), format)
        return reals.with_sign(whole, format, negative=reals.is_negative(bits, format))

    return evaluate(op, compute)


@folds.on(math.AbsF, math.CopySign)
def constant_sign(op: math.FloatOp, rewriter: Rewriter) -> Attribute | None:
    """A constant with a constant sign is a constant."""
    format = float_type(op.results[0])

    def compute(bits: int, sign: int = 0) -> int | None:
        return reals.with_sign(bits, format, negative=reals.is_negative(sign, format))

    return evaluate(op, compute)


_CLASSES: dict[type[math.Classification], Callable[[reals.Real, FloatType], bool]] = {
    math.IsFinite: lambda x, format: reals.is_finite(x),
    math.IsInf: lambda x, format: abs(x) == libm.inf,
    math.IsNaN: lambda x, format: reals.is_nan(x),
    math.IsNormal: lambda x, format: (
        Fraction(2) ** (1 - format.bias) <= reals.magnitude(x) < libm.inf
    ),
}


@folds.on(math.Classification)
def constant_class(op: math.Classification, rewriter: Rewriter) -> Attribute | None:
    """The class of a scalar or splat constant is a constant."""
    found = constant_scalar(op.input)
    if not isinstance(found, FloatAttr):
        return None
    holds = _CLASSES[type(op)](reals.exact(found.bits, found.type), found.type)
    return filled(op.result.type, holds)


def _integer_power(width: int, base: int, exponent: int) -> int | None:
    """A negative power truncates to zero, unless the base is 1 or -1."""
    base, exponent = as_signed(base, width), as_signed(exponent, width)
    if exponent >= 0 or abs(base) == 1:
        return pow(base, abs(exponent), 1 << width)
    return 0 if base else None


_INTEGER_FUNCTIONS: dict[type[math.MathOp], Callable[..., int | None]] = {
    math.AbsI: lambda width, a: abs(as_signed(a, width)),
    math.CountLeadingZeros: lambda width, a: width - a.bit_length(),
    math.CountTrailingZeros: lambda width, a: (a & -a).bit_length() - 1 if a else width,
    math.CtPop: lambda width, a: a.bit_count(),
    math.IPowI: lambda width, a, b: _integer_power(width, a, b) if width <= 1024 else None,
}


@folds.on(*_INTEGER_FUNCTIONS)
def constant_integer_function(op: math.MathOp, rewriter: Rewriter) -> Attribute | None:
    """A function of constant integers is a constant."""
    return evaluate(op, partial(_INTEGER_FUNCTIONS[type(op)], width_of(op.results[0])))
