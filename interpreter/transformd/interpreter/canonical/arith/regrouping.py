"""Patterns that regroup integer sums and products, so that their constants meet."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from transformd.interpreter.build.rules import patterns
from transformd.interpreter.canonical.arith.integers import either_order
from transformd.interpreter.canonical.numbers.elements import create_filled, filled, is_integer
from transformd.interpreter.canonical.numbers.integers import bounds
from transformd.ir.core import IntegerAttr, Operation, Value, constant_of
from transformd.ir.dialects import arith
from transformd.ir.rewrite import Rewriter


class _Step(NamedTuple):
    """An op of one constant. As a sum, it is `sign * value + constant_sign * constant`."""

    op: arith.Overflowing
    value: Value
    constant: IntegerAttr
    sign: int
    constant_sign: int


def _step(op: Operation | None, *kinds: type[arith.Overflowing]) -> _Step | None:
    if not isinstance(op, kinds):
        return None
    subtracts = isinstance(op, arith.SubI)
    if isinstance(constant := constant_of(op.rhs), IntegerAttr):
        return _Step(op, op.lhs, constant, 1, -1 if subtracts else 1)
    if subtracts and isinstance(constant := constant_of(op.lhs), IntegerAttr):
        return _Step(op, op.rhs, constant, -1, 1)
    return None


def _merged(
    rewriter: Rewriter, inner: _Step, outer: _Step, combine: Callable[[int, int], int]
) -> tuple[Value, frozenset[str]]:
    """The combined constant, and the flags that still hold: those under which it did not wrap."""
    first, second = inner.constant, outer.constant
    totals = {
        "nsw": combine(first.signed, second.signed),
        "nuw": combine(first.unsigned, second.unsigned),
    }
    flags = inner.op.overflow_flags & outer.op.overflow_flags
    for flag, total in totals.items():
        least, greatest = bounds(first.type.width, signed=flag == "nsw")
        if not least <= total <= greatest:
            flags -= {flag}
    return create_filled(rewriter, first.type, totals["nsw"]), flags


@patterns.on(arith.AddI, arith.SubI)
def merge_offsets(op: arith.Overflowing, rewriter: Rewriter) -> bool:
    """(x + a) + b -> x + (a + b), with any mix of signs"""
    outer = _step(op, arith.AddI, arith.SubI)
    inner = outer and _step(outer.value.op, arith.AddI, arith.SubI)
    if not outer or not inner:
        return False
    first, second = outer.sign * inner.constant_sign, outer.constant_sign
    is_negated = inner.sign != outer.sign
    only_subtracts = not is_negated and first == second == -1
    if only_subtracts:
        first = second = 1
    constant, flags = _merged(rewriter, inner, outer, lambda a, b: first * a + second * b)
    lhs, rhs = (constant, inner.value) if is_negated else (inner.value, constant)
    kind = arith.SubI if is_negated or only_subtracts else arith.AddI
    rewriter.replace_with(op, kind, lhs=lhs, rhs=rhs, overflow_flags=flags)
    return True


@patterns.on(arith.MulI)
def merge_factors(op: arith.MulI, rewriter: Rewriter) -> bool:
    """(x * a) * b -> x * (a * b)"""
    outer = _step(op, arith.MulI)
    inner = outer and _step(outer.value.op, arith.MulI)
    if not outer or not inner:
        return False
    constant, flags = _merged(rewriter, inner, outer, lambda a, b: a * b)
    rewriter.replace_with(op, arith.MulI, lhs=inner.value, rhs=constant, overflow_flags=flags)
    return True


@patterns.on(arith.AddI)
def add_negated(op: arith.AddI, rewriter: Rewriter) -> bool:
    """x + y * -1 -> x - y"""
    for one, other in either_order(op):
        if isinstance(other.op, arith.MulI) and is_integer(other.op.rhs, -1):
            rewriter.replace_with(op, arith.SubI, lhs=one, rhs=other.op.lhs)
            return True
    return False


@patterns.on(arith.SubI)
def subtract_minuend(op: arith.SubI, rewriter: Rewriter) -> bool:
    """(a - b) - a -> 0 - b"""
    inner = op.lhs.defined_by(arith.SubI)
    if inner is None or inner.lhs is not op.rhs or not filled(op.result.type, 0):
        return False
    zero, flags = create_filled(rewriter, op.result.type, 0), op.overflow_flags
    rewriter.replace_with(
        op, arith.SubI, lhs=zero, rhs=inner.rhs, overflow_flags=flags & inner.overflow_flags
    )
    return True
