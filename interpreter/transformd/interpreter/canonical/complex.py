"""Folds and patterns of the complex dialect."""

from __future__ import annotations

from transformd.interpreter.build.rules import folds, patterns
from transformd.ir.core import ComplexType, FloatAttr, Value
from transformd.ir.dialects import arith, complex
from transformd.ir.rewrite import Rewriter
from transformd.ir.rewrite.rules import Folded

_NEUTRAL: dict[type[complex.Binary], float] = {
    complex.Add: 0.0,
    complex.Sub: 0.0,
    complex.Mul: 1.0,
    complex.Div: 1.0,
}


@folds.on(complex.Create)
def rejoin_parts(op: complex.Create, rewriter: Rewriter) -> Value | None:
    """create(re(z), im(z)) -> z"""
    real, imaginary = op.real.defined_by(complex.Re), op.imaginary.defined_by(complex.Im)
    return real.input if real and imaginary and real.input is imaginary.input else None


@folds.on(complex.Re, complex.Im)
def known_part(op: complex.Projection, rewriter: Rewriter) -> Folded | None:
    """re(create(a, b)) -> a, and the parts of a constant"""
    whole, part = op.input.op, isinstance(op, complex.Im)
    if isinstance(whole, complex.Constant):
        return whole.value[part]
    return whole.operands[part] if isinstance(whole, complex.Create) else None


@patterns.on(complex.Re, complex.Im)
def part_of_negation(op: complex.Projection, rewriter: Rewriter) -> bool:
    """re(neg(create(a, b))) -> -a"""
    negation = op.input.defined_by(complex.Neg)
    pair = negation and negation.input.defined_by(complex.Create)
    if not pair:
        return False
    rewriter.replace_with(op, arith.NegF, input=pair.operands[isinstance(op, complex.Im)])
    return True


@folds.on(complex.Neg, complex.Conj)
def involution(op: complex.Function, rewriter: Rewriter) -> Value | None:
    """neg(neg(z)) -> z, conj(conj(z)) -> z"""
    inner = op.input.defined_by(type(op))
    return inner.input if inner else None


@folds.on(complex.Exp)
def exp_of_log(op: complex.Exp, rewriter: Rewriter) -> Value | None:
    """exp(log(z)) -> z, where functions may be approximated"""
    inner = op.input.defined_by(complex.Log)
    return inner.input if inner and "afn" in op.fastmath else None


@folds.on(complex.Add, complex.Sub)
def term_cancels(op: complex.Binary, rewriter: Rewriter) -> Value | None:
    """(a - b) + b -> a, (a + b) - b -> a, where sums may be regrouped"""
    adds = isinstance(op, complex.Add)
    for one, other in ((op.lhs, op.rhs), (op.rhs, op.lhs))[: 1 + adds]:
        inner = one.defined_by(complex.Sub if adds else complex.Add)
        if inner and inner.rhs is other and "reassoc" in op.fastmath:
            return inner.lhs
    return None


@folds.on(*_NEUTRAL)
def neutral_operand(op: complex.Binary, rewriter: Rewriter) -> Value | None:
    """z + 0 -> z, z * 1 -> z"""
    constant = op.rhs.defined_by(complex.Constant)
    parts = (
        [each.value for each in constant.value if isinstance(each, FloatAttr)] if constant else []
    )
    return op.lhs if parts == [_NEUTRAL[type(op)], 0.0] else None


@folds.on(complex.Bitcast)
def bitcast_to_itself(op: complex.Bitcast, rewriter: Rewriter) -> Value | None:
    """A bitcast to the same type is its operand."""
    return op.input if op.input.type is op.result.type else None


@patterns.on(complex.Bitcast)
def bitcast_twice(op: complex.Bitcast, rewriter: Rewriter) -> bool:
    """bitcast(bitcast(x)) -> bitcast(x)"""
    inner = op.input.op
    if not isinstance(inner, complex.Bitcast | arith.Bitcast):
        return False
    is_complex = any(isinstance(each.type, ComplexType) for each in (inner.input, op.result))
    kind = complex.Bitcast if is_complex else arith.Bitcast
    rewriter.replace_with(op, kind, input=inner.input, result=op.result.type)
    return True
