"""Folds and patterns of casts, and of the ops that see through them."""

from __future__ import annotations

import math
from functools import partial

from transformd.interpreter.analysis.constants import is_poison
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.canonical.numbers import reals
from transformd.interpreter.canonical.numbers.elements import (
    evaluate,
    float_type,
    is_integer,
    width_of,
)
from transformd.interpreter.canonical.numbers.integers import bounds
from transformd.ir.core import Attribute, ContainerType, Value, floats
from transformd.ir.core.attributes import as_signed
from transformd.ir.core.traits import ConstantLike
from transformd.ir.define import Op
from transformd.ir.dialects import arith
from transformd.ir.rewrite import Rewriter
from transformd.ir.rewrite.rules import Folded

_READS_SIGNED = arith.ExtSI | arith.IndexCast | arith.SIToFP


def _skip_input(op: arith.Cast, inner: arith.Cast, rewriter: Rewriter) -> bool:
    rewriter.set_operand(op, 0, inner.input)
    return True


def _recast(op: arith.Cast, kind: type[arith.Cast], source: Value, rewriter: Rewriter) -> bool:
    rewriter.replace_with(op, kind, input=source, result=op.result.type)
    return True


@folds.on(arith.IntegerExtension)
def extend_twice(op: arith.IntegerExtension, rewriter: Rewriter) -> bool:
    """ext(ext(x)) -> ext(x)"""
    inner = op.input.defined_by(type(op))
    return inner is not None and _skip_input(op, inner, rewriter)


@folds.on(arith.TruncI)
def truncate_cast(op: arith.TruncI, rewriter: Rewriter) -> Value | bool:
    """trunci(ext(x)) -> x or trunci(x), trunci(trunci(x)) -> trunci(x)"""
    inner = op.input.op
    if isinstance(inner, arith.TruncI):
        flags = op.overflow_flags & inner.overflow_flags
        rewriter.update(op, input=inner.input, overflow_flags=flags)
        return True
    return isinstance(inner, arith.IntegerExtension) and _narrow_widened(op, inner, rewriter)


@folds.on(arith.TruncF, behind=arith.ExtF)
def round_widened(op: arith.TruncF, rewriter: Rewriter) -> Value | bool:
    """truncf(extf(x)) -> x or truncf(x), where widening loses nothing"""
    inner = op.input.defined_by(arith.ExtF)
    if inner is None or not reals.holds_every(float_type(op.input), float_type(inner.input)):
        return False
    return _narrow_widened(op, inner, rewriter)


def _narrow_widened(op: arith.Cast, inner: arith.Cast, rewriter: Rewriter) -> Value | bool:
    if inner.input.type is op.result.type:
        return inner.input
    return width_of(inner.input) > width_of(op.result) and _skip_input(op, inner, rewriter)


@folds.on(arith.ExtF)
def widen_rounded(op: arith.ExtF, rewriter: Rewriter) -> Value | None:
    """extf(truncf(x)) -> x, where both allow contraction"""
    inner = op.input.defined_by(arith.TruncF)
    if inner is None or inner.input.type is not op.result.type:
        return None
    return inner.input if all("contract" in (each.fastmath or ()) for each in (op, inner)) else None


@folds.on(arith.IntegerExtension, arith.TruncI, arith.IndexConversion, arith.Bitcast)
@folds.on(arith.IntegerToFloat)
def constant_integer(op: arith.Cast, rewriter: Rewriter) -> Attribute | None:
    """A cast of constant bits is a constant."""

    def convert(bits: int) -> int:
        number = as_signed(bits, width_of(op.input)) if isinstance(op, _READS_SIGNED) else bits
        if isinstance(op, arith.IntegerToFloat):
            return floats.encode(number, float_type(op.result))
        return number

    is_shaped_bitcast = isinstance(op, arith.Bitcast) and isinstance(op.result.type, ContainerType)
    return None if is_shaped_bitcast and is_poison(op.input) else evaluate(op, convert)


@folds.on(arith.FloatToInteger)
def constant_whole_part(op: arith.FloatToInteger, rewriter: Rewriter) -> Attribute | None:
    """The whole part of a constant is a constant, if it fits."""

    def convert(bits: int) -> int | None:
        least, greatest = bounds(width_of(op.result), signed=isinstance(op, arith.FPToSI))
        number = reals.exact(bits, float_type(op.input))
        return math.trunc(number) if least - 1 < number < greatest + 1 else None

    return evaluate(op, convert)


@folds.on(arith.ExtF, arith.TruncF, behind=ConstantLike)
def constant_float(op: arith.Cast, rewriter: Rewriter) -> Folded | None:
    """A constant changes format, if that needs no rounding."""
    return evaluate(op, partial(reals.convert_exactly, float_type(op.input), float_type(op.result)))


@folds.on(arith.Bitcast)
def bitcast_to_itself(op: arith.Bitcast, rewriter: Rewriter) -> Value | None:
    """A bitcast to the same type is its operand."""
    return op.input if op.input.type is op.result.type else None


@patterns.on(arith.ExtSI)
def sign_of_unsigned(op: arith.ExtSI, rewriter: Rewriter) -> bool:
    """extsi(extui(x)) -> extui(x)"""
    inner = op.input.defined_by(arith.ExtUI)
    return inner is not None and _recast(op, arith.ExtUI, inner.input, rewriter)


@patterns.on(arith.TruncI)
def truncate_to_wider(op: arith.TruncI, rewriter: Rewriter) -> bool:
    """trunci(ext(x)) -> ext(x), where the result is wider than x"""
    inner = op.input.defined_by(arith.IntegerExtension)
    if inner is None or width_of(inner.input) >= width_of(op.result):
        return False
    return _recast(op, type(inner), inner.input, rewriter)


@patterns.on(arith.TruncI)
def upper_bits(op: arith.TruncI, rewriter: Rewriter) -> bool:
    """trunci(shrsi(x, n)) -> trunci(shrui(x, n)), where just the n filled bits are dropped"""
    shift = op.input.defined_by(arith.ShRSI)
    if shift is None or not is_integer(shift.rhs, width_of(op.input) - width_of(op.result)):
        return False
    upper = rewriter.create(arith.ShRUI, lhs=shift.lhs, rhs=shift.rhs, is_exact=shift.is_exact)
    flags = op.overflow_flags - {"nsw"}
    rewriter.replace_with(
        op, arith.TruncI, input=upper.result, result=op.result.type, overflow_flags=flags
    )
    return True


@patterns.on(arith.TruncF, behind=arith.IntegerToFloat)
def round_converted(op: arith.TruncF, rewriter: Rewriter) -> bool:
    """truncf(sitofp(x)) -> sitofp(x), where the wide float holds x, so that it is rounded once"""
    inner = op.input.defined_by(arith.IntegerToFloat)
    if inner is None or op.roundingmode is not None:
        return False
    digits = width_of(inner.input) - isinstance(inner, arith.SIToFP)
    if digits > float_type(op.input).mantissa_bits + 1:
        return False
    return _recast(op, type(inner), inner.input, rewriter)


@patterns.on(arith.IndexConversion)
def index_round_trip(op: arith.IndexConversion, rewriter: Rewriter) -> bool:
    """index_cast(index_cast(x)) -> x, where the type between holds every x"""
    inner = op.input.defined_by(type(op))
    if inner is None or inner.input.type is not op.result.type:
        return False
    if width_of(op.input) < width_of(op.result):
        return False
    rewriter.replace(op, [inner.input])
    return True


@patterns.on(arith.IndexConversion)
def index_of_extension(op: arith.IndexConversion, rewriter: Rewriter) -> bool:
    """index_cast(extsi(x)) -> index_cast(x), and likewise unsigned"""
    inner = op.input.defined_by(arith.ExtSI if isinstance(op, arith.IndexCast) else arith.ExtUI)
    return inner is not None and _recast(op, type(op), inner.input, rewriter)


@patterns.on(arith.Bitcast)
def bitcast_twice(op: arith.Bitcast, rewriter: Rewriter) -> bool:
    """bitcast(bitcast(x)) -> bitcast(x), also after a complex.bitcast"""
    inner = op.input.op
    if inner is None or inner.name not in ("arith.bitcast", "complex.bitcast"):
        return False
    source = inner.operands[0]
    assert isinstance(inner, Op)
    rewriter.replace_with(op, type(inner), input=source, result=op.result.type)
    return True


@patterns.on(arith.AndI, arith.OrI, arith.XOrI, arith.CmpI)
def before_extension(op: arith.IntegerBinary | arith.CmpI, rewriter: Rewriter) -> bool:
    """ext(a) & ext(b) -> ext(a & b), ext(a) == ext(b) -> a == b"""
    lhs = op.lhs.defined_by(arith.IntegerExtension)
    rhs = lhs and op.rhs.defined_by(type(lhs))
    if not lhs or not rhs or lhs.input.type is not rhs.input.type:
        return False
    if not isinstance(op, arith.CmpI):
        narrow = rewriter.create(type(op), lhs=lhs.input, rhs=rhs.input).result
        rewriter.replace_with(op, type(lhs), input=narrow, result=op.result.type)
        return True
    if op.predicate not in ("eq", "ne"):
        return False
    rewriter.replace_with(op, arith.CmpI, predicate=op.predicate, lhs=lhs.input, rhs=rhs.input)
    return True
