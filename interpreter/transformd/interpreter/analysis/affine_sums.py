"""Simplifies affine expressions by flattening them to sums, in the term order that MLIR prints."""

from __future__ import annotations

import math
from functools import lru_cache

from transformd.ir.core.affine_expr import (
    MOST_NODES,
    AffineExpr,
    Binary,
    Constant,
    Dim,
    Symbol,
    combine,
)
from transformd.ir.core.affine_map import AffineMap

CACHE_SIZE = 4096

ZERO, ONE = Constant(0), Constant(1)

Sum = dict[AffineExpr, int]
"""The nonzero coefficient of each term. The constant is that of `ONE`."""


class _Undefined(Exception):
    """A divisor is not positive, or a coefficient or the expression has grown too large."""


class _Flattener:
    """Divisions and products of unknowns are opaque terms, which keep the order they came in."""

    def __init__(self) -> None:
        self.opaque: dict[AffineExpr, int] = {}

    def flatten(self, expr: AffineExpr) -> Sum:
        if isinstance(expr, Constant):
            return scaled({ONE: 1}, expr.value)
        if not isinstance(expr, Binary):
            return {expr: 1}
        lhs, rhs = self.flatten(expr.lhs), self.flatten(expr.rhs)
        if expr.operator == "+":
            return added(lhs, rhs)
        if not isinstance(expr.rhs, Constant):
            return self._term(combine(expr.operator, self.rebuild(lhs), self.rebuild(rhs)))
        by = expr.rhs.value
        if expr.operator == "*":
            return scaled(lhs, by)
        if by <= 0:
            raise _Undefined
        common = math.gcd(by, *lhs.values())
        quotient = {term: factor // common for term, factor in lhs.items()}
        if common != by:
            operator = "floordiv" if expr.operator == "mod" else expr.operator
            quotient = self._term(combine(operator, self.rebuild(quotient), Constant(by // common)))
        return added(lhs, scaled(quotient, -by)) if expr.operator == "mod" else quotient

    def _term(self, expr: AffineExpr) -> Sum:
        if not isinstance(expr, Binary):
            return self.flatten(expr)
        self.opaque.setdefault(expr, len(self.opaque))
        return {expr: 1}

    def rebuild(self, terms: Sum) -> AffineExpr:
        return _total(terms, sorted(terms, key=self._rank))

    def _rank(self, term: AffineExpr) -> tuple[int, int]:
        if isinstance(term, Dim | Symbol):
            return isinstance(term, Symbol), term.position
        return (3, 0) if term is ONE else (2, self.opaque[term])

    def rebuild_by_position(self, terms: Sum) -> AffineExpr:
        """Groups terms by their leading position: d0 + d0 * s0 + s0 + d1 * s1 + s1."""

        def rank(term: AffineExpr) -> tuple[float, int, float]:
            match term:
                case Dim(position):
                    return position, 0, -math.inf
                case Binary(_, Dim(position), Constant()):
                    return position, 0, -self.opaque[term]
                case Binary(_, Dim(position), Dim(other) | Symbol(other)):
                    return position, 1, other
                case Symbol(position):
                    return position, 2, -1
                case Binary(_, Symbol(position), Symbol() | Constant()):
                    return position, 2, self.opaque[term]
            return math.inf, *self._rank(term)

        return _total(terms, sorted(terms, key=lambda term: (rank(term), self._rank(term))))


def _total(terms: Sum, order: list[AffineExpr]) -> AffineExpr:
    total: AffineExpr = ZERO
    for term in order:
        if not -(1 << 63) <= terms[term] < 1 << 63:
            raise _Undefined
        total += term * terms[term]
        if total.size > MOST_NODES:
            raise _Undefined
    return total


def added(lhs: Sum, rhs: Sum) -> Sum:
    total = lhs | {term: lhs.get(term, 0) + factor for term, factor in rhs.items()}
    return {term: factor for term, factor in total.items() if factor}


def scaled(terms: Sum, by: int) -> Sum:
    return {term: factor * by for term, factor in terms.items()} if by else {}


def flatten(expr: AffineExpr) -> Sum | None:
    try:
        return _Flattener().flatten(expr)
    except _Undefined:
        return None


def summands(expr: AffineExpr) -> list[AffineExpr]:
    if isinstance(expr, Binary) and expr.operator == "+":
        return summands(expr.lhs) + summands(expr.rhs)
    return [expr]


def is_linear(expr: AffineExpr) -> bool:
    """Whether it multiplies and divides by constants only."""
    if not isinstance(expr, Binary):
        return True
    return is_linear(expr.lhs) and (
        is_linear(expr.rhs) if expr.operator == "+" else isinstance(expr.rhs, Constant)
    )


@lru_cache(CACHE_SIZE)
def simplify(expr: AffineExpr) -> AffineExpr:
    if not is_linear(expr):
        expr = _cancel_divisors(expr)
    flattener = _Flattener()
    try:
        terms = flattener.flatten(expr)
        rebuilt = flattener.rebuild(terms)
        if rebuilt is expr or is_linear(expr):
            return rebuilt
        return flattener.rebuild_by_position(terms)
    except _Undefined:
        return expr


@lru_cache(CACHE_SIZE)
def simplify_map(map: AffineMap) -> AffineMap:
    return map.with_results([simplify(result) for result in map.results])


def _cancel_divisors(expr: AffineExpr) -> AffineExpr:
    """(e * s) floordiv s -> e, (e * s) mod s -> 0, and (e - e mod m) mod m -> 0"""
    if not isinstance(expr, Binary):
        return expr
    lhs, rhs = _cancel_divisors(expr.lhs), _cancel_divisors(expr.rhs)
    if expr.operator == "mod":
        if _is_rounded_down(lhs, rhs) or (isinstance(rhs, Symbol) and _exact_quotient(lhs, rhs)):
            return ZERO
    elif expr.operator in ("floordiv", "ceildiv") and isinstance(rhs, Symbol):
        return _rounded_quotient(lhs, rhs, expr.operator) or combine(expr.operator, lhs, rhs)
    return combine(expr.operator, lhs, rhs)


def _is_rounded_down(expr: AffineExpr, step: AffineExpr) -> bool:
    for term in summands(expr):
        match term:
            case Binary("*", Binary("mod", whole, by), Constant(-1)) if by is step:
                if flatten(expr - term - whole) == {}:
                    return True
    return False


def _rounded_quotient(expr: AffineExpr, by: Symbol, operator: str) -> AffineExpr | None:
    """Divisions that round the same way commute, so `by` may cancel beneath them."""
    if isinstance(expr, Binary) and expr.operator == operator:
        inner = _rounded_quotient(expr.lhs, by, operator)
        return inner and combine(expr.operator, inner, expr.rhs)
    return _exact_quotient(expr, by)


def _exact_quotient(expr: AffineExpr, by: Symbol) -> AffineExpr | None:
    if not isinstance(expr, Binary):
        return ONE if expr is by else ZERO if expr is ZERO else None
    lhs, rhs = _exact_quotient(expr.lhs, by), _exact_quotient(expr.rhs, by)
    if expr.operator == "*":
        return lhs * expr.rhs if lhs else rhs and expr.lhs * rhs
    return (
        combine(expr.operator, lhs, rhs) if lhs and rhs and expr.operator in ("+", "mod") else None
    )
