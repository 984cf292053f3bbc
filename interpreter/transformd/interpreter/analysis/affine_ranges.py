"""Simplifies maps by what the `affine.for` loops say of their induction variables."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from transformd.interpreter.analysis.affine_composition import Applied
from transformd.interpreter.analysis.affine_sums import CACHE_SIZE, ONE, ZERO, Sum, flatten
from transformd.ir.core import AffineMap, Value
from transformd.ir.core.affine_expr import AffineExpr, Binary, Constant, Dim, Symbol, combine
from transformd.ir.dialects import affine


class Range(NamedTuple):
    """Both ends are included. An end that is not known is infinite."""

    low: float = -math.inf
    high: float = math.inf

    @property
    def constant(self) -> Constant | None:
        return Constant(int(self.low)) if self.low == self.high else None

    def __neg__(self) -> Range:
        return Range(-self.high, -self.low)


class Known(NamedTuple):
    range: Range = Range()
    divisor: int = 1


_NOTHING = Known()


def _known(value: Value) -> Known:
    loop = value.block.parent if value.op is None and value.block and not value.index else None
    if not isinstance(loop, affine.For):
        return _NOTHING
    lower, upper = loop.constant_lower, loop.constant_upper
    low, high = -math.inf if lower is None else lower, math.inf if upper is None else upper - 1
    if lower is not None and upper is not None:
        span = upper - lower - 1
        high -= span % (loop.step if span >= 0 else -loop.step)
    starts = [each.known_divisor for each in loop.lower_map.results]
    return Known(Range(low, high), math.gcd(loop.step, *starts))


class _Inputs:
    def __init__(self, num_dims: int, known: Sequence[Known]) -> None:
        self.known: dict[AffineExpr, Known] = {
            Dim(at) if at < num_dims else Symbol(at - num_dims): each
            for at, each in enumerate(known)
        }

    def range(self, expr: AffineExpr) -> Range:
        match expr:
            case Binary("floordiv", lhs, Constant(by)) if by > 0:
                return _divided(self.range(lhs), by)
            case Binary("ceildiv", lhs, Constant(by)) if by > 0:
                return -_divided(-self.range(lhs), by)
            case Binary("mod", lhs, Constant(by)) if by > 0:
                low, high = whole = self.range(lhs)
                return (
                    Range(low % by, high % by) if _divided(whole, by).constant else Range(0, by - 1)
                )
        terms = _plain_sum(expr)
        if terms is None:
            return Range()
        low = high = terms.get(ONE, 0)
        for term, factor in terms.items():
            if term is not ONE:
                ends = self.known[term].range if factor > 0 else -self.known[term].range
                low, high = low + ends.low * abs(factor), high + ends.high * abs(factor)
        return Range(low, high)

    def divisor(self, expr: AffineExpr) -> int:
        return self.known[expr].divisor if isinstance(expr, Dim) else expr.known_divisor

    def is_below(self, expr: AffineExpr, limit: int) -> bool:
        """Whether a constant or a dimension lies in [0, limit)."""
        low, high = self.range(expr) if isinstance(expr, Constant | Dim) else Range()
        return low >= 0 and high < limit

    def simplify(self, expr: AffineExpr) -> AffineExpr:
        if not isinstance(expr, Binary):
            return expr
        expr = combine(expr.operator, self.simplify(expr.lhs), self.simplify(expr.rhs))
        match expr:
            case Binary("floordiv", lhs, Constant(by)) if by > 0:
                return self.range(expr).constant or self._quotient(lhs, by) or expr
            case Binary("ceildiv", lhs, Constant(by)) if by > 0:
                return self.range(expr).constant or expr
            case Binary("mod", lhs, Constant(by)) if by > 0:
                return self._remainder(lhs, by) or expr
        return expr

    def _quotient(self, expr: AffineExpr, by: int) -> AffineExpr | None:
        """(q + r) floordiv c -> q floordiv c, where 0 <= r < k, and k divides q and c"""
        parts = self._multiple_and_rest(expr)
        return parts[0] // by if parts and by % self.divisor(parts[0]) == 0 else None

    def _remainder(self, expr: AffineExpr, by: int) -> AffineExpr | None:
        """e mod c -> e where 0 <= e < c, and (q + r) mod c -> r mod c where c divides q"""
        if _divided(self.range(expr), by).constant is ZERO:
            return expr
        multiple, rest = self._multiple_and_rest(expr) or (expr, ZERO)
        return rest % by if self.divisor(multiple) % by == 0 else None

    def _multiple_and_rest(self, expr: AffineExpr) -> tuple[AffineExpr, AffineExpr] | None:
        if isinstance(expr, Binary) and expr.operator == "+":
            for multiple, rest in ((expr.lhs, expr.rhs), (expr.rhs, expr.lhs)):
                if self.is_below(rest, self.divisor(multiple)):
                    return multiple, rest
        return None


@lru_cache(CACHE_SIZE)
def _plain_sum(expr: AffineExpr) -> Sum | None:
    """Cached, since each division of a nest asks about all that it holds."""
    terms = flatten(expr)
    return None if terms is None or any(isinstance(term, Binary) for term in terms) else terms


def _divided(whole: Range, by: int) -> Range:
    return Range(*[end if math.isinf(end) else end // by for end in whole])


def simplify_divisions(applied: Applied) -> Applied:
    map, operands = applied
    simpler = _simplified(map, tuple([_known(value) for value in operands]))
    return applied if simpler is map else Applied(simpler, operands)


@lru_cache(CACHE_SIZE)
def _simplified(map: AffineMap, known: tuple[Known, ...]) -> AffineMap:
    inputs = _Inputs(map.num_dims, known)
    return map.with_results([inputs.simplify(result) for result in map.results])


def drop_outdone_results(applied: Applied, *, greatest: bool) -> Applied:
    """Keeps the results that may be the greatest, or the least. Of equal ones the first stays."""
    map, operands = applied
    if not operands:
        return applied
    inputs = _Inputs(map.num_dims, [_known(value) for value in operands])
    ranges = [inputs.range(result) for result in map.results]
    ranks = ranges if greatest else [-each for each in ranges]
    best = max(range(len(ranks)), key=ranks.__getitem__)
    kept = [at for at, rank in enumerate(ranks) if at == best or rank.high > ranks[best].low]
    return Applied(
        map.with_results(ranges[at].constant or map.results[at] for at in kept), operands
    )
