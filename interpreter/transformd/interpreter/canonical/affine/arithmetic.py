"""Rules for `affine.apply`, `affine.min` and `affine.max`."""

from __future__ import annotations

from functools import lru_cache

from transformd.interpreter.analysis.affine_composition import (
    Applied,
    canonicalize,
    compose,
    concatenate,
)
from transformd.interpreter.analysis.affine_memo import remembered
from transformd.interpreter.analysis.affine_ranges import simplify_divisions
from transformd.interpreter.analysis.affine_sums import CACHE_SIZE, ONE, flatten, is_linear
from transformd.interpreter.build.rules import folds, patterns
from transformd.ir.core import INDEX, AffineMap, Attribute, IntegerAttr, Value
from transformd.ir.core.affine_expr import AffineExpr, Binary, Constant, Dim, Symbol, combine
from transformd.ir.core.attributes import wrap_integer
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, ub
from transformd.ir.rewrite import Rewriter

_FIRST_SYMBOL = (Symbol(0),)
_SHORT_CHAIN = 16
_SMALL_LINK = 32


def simplified(map: AffineMap, operands: list[Value]) -> Applied | None:
    """The map composed and simplified, if that changes it."""
    found = simplify_divisions(remembered(_compose_fully, map, operands))
    return None if found.map is map and found.operands == operands else found


def _compose_fully(applied: Applied) -> Applied:
    return canonicalize(compose(applied))


def fold_results(map: AffineMap, operands: list[Value]) -> tuple[AffineExpr, ...]:
    """The results, with those that read only constants worked out as far as they are defined."""
    numbers = [constant_int(value) for value in operands]
    if numbers and all(number is None for number in numbers):
        return map.results
    return _folded_results(map, tuple(numbers))


@lru_cache(CACHE_SIZE)
def _folded_results(map: AffineMap, numbers: tuple[int | None, ...]) -> tuple[AffineExpr, ...]:
    given = [Symbol(0) if number is None else Constant(number) for number in numbers]
    dims, symbols = given[: map.num_dims], given[map.num_dims :]

    def fold(expr: AffineExpr) -> AffineExpr:
        read = [dims[at] for at in expr.dims] + [symbols[at] for at in expr.symbols]
        return expr if Symbol(0) in read else _wrapped(expr.substitute(dims, symbols))

    return tuple([fold(result) for result in map.results])


def _wrapped(closed: AffineExpr) -> AffineExpr:
    """Works out the sums and products that overflow, which the operators leave alone."""
    if not isinstance(closed, Binary):
        return closed
    match closed.operator, _wrapped(closed.lhs), _wrapped(closed.rhs):
        case "+", Constant(lhs), Constant(rhs):
            return Constant(wrap_integer(lhs + rhs, INDEX))
        case "*", Constant(lhs), Constant(rhs):
            return Constant(wrap_integer(lhs * rhs, INDEX))
        case operator, left, right:
            return combine(operator, left, right)


def _divides_by_zero(expr: AffineExpr) -> bool:
    for each in expr.walk():
        match each:
            case Binary("floordiv" | "ceildiv", _, Constant(0)):
                return True
            case Binary("mod", _, Constant(by)) if by < 1:
                return True
    return False


@folds.on(affine.Apply)
def fold_apply(op: affine.Apply, rewriter: Rewriter) -> Value | Attribute | None:
    """apply(d0)(x) -> x, and constants are worked out"""
    if operand := Applied(op.map, op.operands).operand_for(op.map.results[0]):
        return operand
    (result,) = fold_results(op.map, op.operands)
    if isinstance(result, Constant):
        return IntegerAttr(result.value, INDEX)
    is_closed = not (result.dims or result.symbols)
    return ub.POISON if is_closed and _divides_by_zero(result) else None


@folds.on(affine.Extremum)
def fold_extremum(op: affine.Extremum, rewriter: Rewriter) -> Value | Attribute | bool:
    """min(s0)[x] -> x, and constants are worked out"""
    map = op.map
    results = fold_results(map, op.operands)
    if map.num_symbols == 1 and results == _FIRST_SYMBOL:
        return op.operands[-1]
    known = [each.value for each in results if isinstance(each, Constant)]
    if len(known) == len(results):
        return IntegerAttr(min(known) if isinstance(op, affine.Min) else max(known), INDEX)
    if results != map.results:
        rewriter.set_attribute(op, "map", map.with_results(results))
    return results != map.results


def _rebuild(rewriter: Rewriter, op: affine.Apply | affine.Extremum, applied: Applied) -> bool:
    rewriter.replace_with(op, type(op), map=applied.map, inputs=applied.operands)
    return True


@patterns.on(affine.Extremum)
def extremum_of_one(op: affine.Extremum, rewriter: Rewriter) -> bool:
    """min(e) -> apply(e)"""
    if len(op.map.results) != 1:
        return False
    rewriter.replace_with(op, affine.Apply, map=op.map, inputs=op.operands)
    return True


@patterns.on(affine.Extremum)
def drop_repeated_results(op: affine.Extremum, rewriter: Rewriter) -> bool:
    """min(a, b, a) -> min(a, b)"""
    distinct = dict.fromkeys(op.map.results)
    if len(distinct) == len(op.map.results):
        return False
    return _rebuild(rewriter, op, Applied(op.map.with_results(distinct), op.operands))


@patterns.on(affine.Extremum, behind=affine.Extremum)
def merge_nested_extrema(op: affine.Extremum, rewriter: Rewriter) -> bool:
    """min(min(a, b), c) -> min(c, a, b)"""
    outer = Applied(op.map, op.operands)
    kept: list[AffineExpr] = []
    inner: list[Applied] = []
    for result in op.map.results:
        operand = outer.operand_for(result)
        if operand and (producer := operand.defined_by(type(op))):
            inner.append(Applied(producer.map, producer.operands))
        else:
            kept.append(result)
    if not inner:
        return False
    return _rebuild(
        rewriter, op, concatenate([Applied(op.map.with_results(kept), op.operands), *inner])
    )


@patterns.on(affine.Apply, affine.Extremum)
def simplify_map(op: affine.Apply | affine.Extremum, rewriter: Rewriter) -> bool:
    """op(f)(apply(g)(x)) -> op(f . g)(x), in simplest form"""
    links = _chain_behind(op) if any(type(v.op) is affine.Apply for v in op.operands) else []
    changed = False
    # From the far end, each link is composed once, and not again for every link that follows it.
    for link in [*reversed(links), op] if len(links) > _SHORT_CHAIN else [op]:
        if found := simplified(link.map, link.operands):
            rewriter.set_before(link)
            changed = _rebuild(rewriter, link, found)
    return changed


def _chain_behind(op: affine.Apply | affine.Extremum) -> list[affine.Apply]:
    """The applies that feed one another and then `op`, nearest first, while they are small."""
    links: dict[affine.Apply, None] = {}
    while link := next((v.op for v in op.operands if isinstance(v.op, affine.Apply)), None):
        if link in links or link.map.results[0].size > _SMALL_LINK:
            break
        links[op := link] = None
    return [*links]


@patterns.on(affine.Extremum)
def sort_results(op: affine.Extremum, rewriter: Rewriter) -> bool:
    """min(b, a) -> min(a, b), by the coefficients of results that are plain sums"""
    ordered = _sorted_results(op.map)
    return ordered is not op.map and _rebuild(rewriter, op, Applied(ordered, op.operands))


@lru_cache(CACHE_SIZE)
def _sorted_results(map: AffineMap) -> AffineMap:
    columns = [Dim(n) for n in range(map.num_dims)], [Symbol(n) for n in range(map.num_symbols)]
    rows: dict[AffineExpr, list[int]] = {}
    for result in map.results:
        terms = flatten(result) if is_linear(result) else None
        if terms is None or any(isinstance(term, Binary) for term in terms):
            return map
        rows[result] = [terms.get(term, 0) for term in (*columns[0], *columns[1], ONE)]
    return map.with_results(sorted(map.results, key=rows.__getitem__))
