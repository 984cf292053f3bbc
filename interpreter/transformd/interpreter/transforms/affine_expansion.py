"""Spells an affine expression in arith ops, which also have a form for vectors."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.arithmetic import binary, select
from transformd.interpreter.build.indices import index_constant
from transformd.ir.core import AffineMap, Value
from transformd.ir.core.affine_expr import AffineExpr, Binary, Constant, Dim, Symbol
from transformd.ir.dialects import arith
from transformd.ir.rewrite import Builder


def expand(builder: Builder, map: AffineMap, operands: Sequence[Value], result: int = 0) -> Value:
    def emit(expr: AffineExpr) -> Value:
        if isinstance(expr, Constant):
            return index_constant(builder, expr.value)
        if isinstance(expr, Dim):
            return operands[expr.position]
        if isinstance(expr, Symbol):
            return operands[map.num_dims + expr.position]
        assert isinstance(expr, Binary)
        return _OPERATORS[expr.operator](builder, emit(expr.lhs), emit(expr.rhs))

    return emit(map.results[result])


def _add(builder: Builder, lhs: Value, rhs: Value) -> Value:
    return binary(builder, arith.AddI, lhs, rhs)


def _subtract(builder: Builder, lhs: Value, rhs: Value) -> Value:
    return binary(builder, arith.SubI, lhs, rhs)


def _multiply(builder: Builder, lhs: Value, rhs: Value) -> Value:
    return binary(builder, arith.MulI, lhs, rhs, overflow_flags=frozenset({"nsw"}))


def _modulo(builder: Builder, lhs: Value, rhs: Value) -> Value:
    """arith's remainder has the sign of `lhs`; this one is never negative."""
    rest = binary(builder, arith.RemSI, lhs, rhs)
    is_negative = binary(builder, arith.CmpI, rest, index_constant(builder, 0), predicate="slt")
    return select(builder, is_negative, _add(builder, rest, rhs), rest)


def _floor_divide(builder: Builder, lhs: Value, rhs: Value) -> Value:
    """For a negative `lhs`, -1 - (-1 - lhs) / rhs."""
    zero, minus_one = index_constant(builder, 0), index_constant(builder, -1)
    is_negative = binary(builder, arith.CmpI, lhs, zero, predicate="slt")
    dividend = select(builder, is_negative, _subtract(builder, minus_one, lhs), lhs)
    quotient = binary(builder, arith.DivSI, dividend, rhs)
    return select(builder, is_negative, _subtract(builder, minus_one, quotient), quotient)


def _ceil_divide(builder: Builder, lhs: Value, rhs: Value) -> Value:
    """-(-lhs / rhs) up to 0, and (lhs - 1) / rhs + 1 above."""
    zero, one = index_constant(builder, 0), index_constant(builder, 1)
    is_low = binary(builder, arith.CmpI, lhs, zero, predicate="sle")
    dividend = select(builder, is_low, _subtract(builder, zero, lhs), _subtract(builder, lhs, one))
    quotient = binary(builder, arith.DivSI, dividend, rhs)
    return select(builder, is_low, _subtract(builder, zero, quotient), _add(builder, quotient, one))


_OPERATORS = {
    "+": _add,
    "*": _multiply,
    "mod": _modulo,
    "floordiv": _floor_divide,
    "ceildiv": _ceil_divide,
}
