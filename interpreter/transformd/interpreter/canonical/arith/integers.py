"""Folds of integer arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from transformd.interpreter.analysis.constants import constant_scalar, is_poison
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.canonical.numbers import integers
from transformd.interpreter.canonical.numbers.elements import (
    create_filled,
    evaluate,
    filled,
    is_integer,
    width_of,
)
from transformd.ir.core import INDEX, Attribute, IntegerAttr, Value, element_of
from transformd.ir.dialects import arith
from transformd.ir.rewrite import Rewriter
from transformd.ir.rewrite.rules import Folded

_Special = int | Callable[[int], int] | None
"""An operand with a law of its own: a number, or a function of the width."""


def _least(width: int) -> int:
    return 1 << width >> 1


def _greatest(width: int) -> int:
    return _least(width) - 1


def _ceil_divide(width: int, a: int, b: int) -> int | None:
    """As in mlir-opt, a quotient with the least integer is left to run."""
    return None if a and _least(width) in (a, b) else integers.ceil_divide_signed(width, a, b)


# For each op: its kernel, the rhs that leaves lhs as it is, and the rhs that is always the result.
_LAWS: dict[type[arith.IntegerBinary], tuple[integers.Kernel, _Special, _Special]] = {
    arith.AddI: (integers.add, 0, None),
    arith.SubI: (integers.subtract, 0, None),
    arith.MulI: (integers.multiply, 1, 0),
    arith.DivUI: (integers.divide_unsigned, 1, None),
    arith.DivSI: (integers.divide_signed, 1, None),
    arith.CeilDivUI: (integers.ceil_divide_unsigned, 1, None),
    arith.CeilDivSI: (_ceil_divide, 1, None),
    arith.FloorDivSI: (integers.floor_divide_signed, 1, None),
    arith.RemUI: (integers.remainder_unsigned, None, None),
    arith.RemSI: (integers.remainder_signed, None, None),
    arith.AndI: (integers.bitwise_and, -1, 0),
    arith.OrI: (integers.bitwise_or, 0, -1),
    arith.XOrI: (integers.bitwise_xor, 0, None),
    arith.ShLI: (integers.shift_left, 0, None),
    arith.ShRUI: (integers.shift_right_unsigned, 0, None),
    arith.ShRSI: (integers.shift_right_signed, 0, None),
    arith.MaxSI: (integers.max_signed, _least, _greatest),
    arith.MinSI: (integers.min_signed, _greatest, _least),
    arith.MaxUI: (integers.max_unsigned, 0, -1),
    arith.MinUI: (integers.min_unsigned, -1, 0),
}


def either_order(op: arith.IntegerBinary) -> tuple[tuple[Value, Value], ...]:
    return (op.lhs, op.rhs), (op.rhs, op.lhs)


def _other_operand(op: arith.IntegerBinary | None, known: Value) -> Value | None:
    return next((a for a, b in either_order(op) if b is known), None) if op else None


@folds.on(arith.IntegerBinary)
def special_operand(op: arith.IntegerBinary, rewriter: Rewriter) -> Value | None:
    """x + 0 -> x, x * 0 -> 0, and their kin"""
    found = constant_scalar(op.rhs)
    if isinstance(found, IntegerAttr):
        width = found.type.width
        for special, result in zip(_LAWS[type(op)][1:], op.operands, strict=True):
            number = special(width) if callable(special) else special
            if number is not None and number % (1 << width) == found.unsigned:
                return result
    return None


@folds.on(arith.MaxSI, arith.MaxUI, arith.MinSI, arith.MinUI)
@folds.on(arith.AndI, arith.OrI, benefit=0)
def idempotent(op: arith.IntegerBinary, rewriter: Rewriter) -> Value | None:
    """max(x, x) -> x, x & x -> x"""
    return op.lhs if op.lhs is op.rhs else None


@folds.on(arith.SubI, arith.XOrI)
def self_inverse(op: arith.IntegerBinary, rewriter: Rewriter) -> Attribute | None:
    """x - x -> 0, x ^ x -> 0"""
    return filled(op.result.type, 0) if op.lhs is op.rhs else None


@folds.on(arith.RemSI, arith.RemUI)
def remainder_by_one(op: arith.IntegerBinary, rewriter: Rewriter) -> Attribute | None:
    """x % 1 -> 0"""
    return filled(op.result.type, 0) if is_integer(op.rhs, 1) else None


@folds.on(arith.AddI)
def add_undoes_subtract(op: arith.AddI, rewriter: Rewriter) -> Value | None:
    """(a - b) + b -> a"""
    for one, other in either_order(op):
        if isinstance(one.op, arith.SubI) and one.op.rhs is other:
            return one.op.lhs
    return None


@folds.on(arith.SubI)
def subtract_undoes_add(op: arith.SubI, rewriter: Rewriter) -> Value | None:
    """(a + b) - b -> a"""
    return _other_operand(op.lhs.defined_by(arith.AddI), op.rhs)


@folds.on(arith.DivUI, arith.DivSI)
def divide_undoes_multiply(op: arith.IntegerBinary, rewriter: Rewriter) -> Value | None:
    """(a * b) / b -> a, where the product cannot wrap"""
    product, needed = op.lhs.defined_by(arith.MulI), "nsw" if type(op) is arith.DivSI else "nuw"
    return _other_operand(product, op.rhs) if product and needed in product.overflow_flags else None


@folds.on(arith.XOrI)
def xor_undoes_xor(op: arith.XOrI, rewriter: Rewriter) -> Value | None:
    """(a ^ b) ^ b -> a"""
    for one, other in either_order(op):
        if found := _other_operand(one.defined_by(arith.XOrI), other):
            return found
    return None


@folds.on(arith.AndI, arith.OrI)
def with_complement(op: arith.IntegerBinary, rewriter: Rewriter) -> Folded | None:
    """x & ~x -> 0, x | ~x -> -1"""
    for one, other in either_order(op):
        flip = other.defined_by(arith.XOrI)
        if flip and flip.lhs is one and is_integer(flip.rhs, -1):
            return flip.rhs if isinstance(op, arith.OrI) else filled(op.result.type, 0)
    return None


@folds.on(arith.AndI)
def repeated_mask(op: arith.AndI, rewriter: Rewriter) -> Value | None:
    """(a & b) & b -> a & b"""
    for one, other in either_order(op):
        if isinstance(one.op, arith.AndI) and other in one.op.operands:
            return one
    return None


@folds.on(arith.IntegerBinary)
def constant_integers(op: arith.IntegerBinary, rewriter: Rewriter) -> Attribute | None:
    """An op of constants is a constant."""
    if isinstance(op, arith.ShLI | arith.ShRUI | arith.ShRSI) and any(map(is_poison, op.operands)):
        return None
    return evaluate(op, partial(_LAWS[type(op)][0], width_of(op.result)))


# The ops with two results: the plain op that gives the first, and the kernel of the whole.
_Extended = arith.AddUIExtended | arith.ExtendedProduct
_EXTENDED: dict[type[_Extended], tuple[type[arith.IntegerBinary], integers.Kernel]] = {
    arith.AddUIExtended: (arith.AddI, integers.add),
    arith.MulUIExtended: (arith.MulI, integers.multiply),
    arith.MulSIExtended: (arith.MulI, integers.multiply_signed),
}


@folds.on(*_EXTENDED)
def extended_constants(op: _Extended, rewriter: Rewriter) -> Sequence[Folded] | None:
    """x + 0 -> (x, 0), x * 0 -> (0, 0), unsigned x * 1 -> (x, 0), and constants"""
    width, kernel = width_of(op.lhs), _EXTENDED[type(op)][1]
    low: Folded | None
    if is_integer(op.rhs, 0) or (isinstance(op, arith.MulUIExtended) and is_integer(op.rhs, 1)):
        is_annulled = isinstance(op, arith.ExtendedProduct) and is_integer(op.rhs, 0)
        high = filled(op.results[1].type, 0)
        low = high if is_annulled else op.lhs
    else:
        low = evaluate(op, partial(kernel, width))
        high = evaluate(op, lambda a, b: (kernel(width, a, b) or 0) >> width, result=1)
    return (low, high) if low and high else None


@patterns.on(*_EXTENDED)
def unused_upper_half(op: _Extended, rewriter: Rewriter) -> bool:
    """An extended op whose second result is unused is the plain op."""
    if op.results[1].uses:
        return False
    plain = rewriter.create(_EXTENDED[type(op)][0], lhs=op.lhs, rhs=op.rhs)
    rewriter.replace_uses(op.results[0], plain.result)
    rewriter.erase(op)
    return True


@patterns.on(arith.MulSIExtended)
def signed_product_with_one(op: arith.MulSIExtended, rewriter: Rewriter) -> bool:
    """mulsi_extended(x, 1) -> (x, extsi(x < 0))"""
    type = op.lhs.type
    if not is_integer(op.rhs, 1) or element_of(type) is INDEX or width_of(op.lhs) == 1:
        return False
    zero = create_filled(rewriter, type, 0)
    negative = rewriter.create(arith.CmpI, predicate="slt", lhs=op.lhs, rhs=zero).result
    rewriter.replace(op, [op.lhs, rewriter.create(arith.ExtSI, input=negative, result=type).result])
    return True
