"""Builds index arithmetic, composed with the `affine.apply` ops behind it and folded if it can be.

`operands` are dimensions and then symbols. A bare expression has dimensions up to its highest one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from transformd.interpreter.analysis.affine_composition import Applied, bind, compose, compose_each
from transformd.ir.core import INDEX, AffineMap, IntegerAttr, Value
from transformd.ir.core.affine_expr import AffineExpr, Constant, Symbol
from transformd.ir.define import Mixed
from transformd.ir.dialects import affine, arith
from transformd.ir.rewrite import Builder


def index_constant(rewriter: Builder, number: int) -> Value:
    return rewriter.create(arith.Constant, value=IntegerAttr(number, INDEX), result=INDEX).result


def as_value(rewriter: Builder, index: Mixed) -> Value:
    return index if isinstance(index, Value) else index_constant(rewriter, index)


def affine_apply(
    rewriter: Builder, function: AffineExpr | AffineMap, operands: Sequence[Mixed]
) -> Mixed:
    applied = compose(_bound(function, operands))
    result = applied.map.results[0]
    if isinstance(result, Constant):
        return result.value
    return applied.operand_for(result) or _create(rewriter, affine.Apply, applied)


def affine_apply_each(rewriter: Builder, map: AffineMap, operands: Sequence[Mixed]) -> list[Mixed]:
    return [affine_apply(rewriter, map.with_results([each]), operands) for each in map.results]


def composed_apply(
    rewriter: Builder, function: AffineExpr | AffineMap, operands: Sequence[Mixed]
) -> Value:
    """As `affine_apply`, but always an op."""
    return _create(rewriter, affine.Apply, compose(_bound(function, operands)))


def affine_min(rewriter: Builder, map: AffineMap, operands: Sequence[Mixed]) -> Mixed:
    return _extremum(rewriter, affine.Min, min, compose_each(bind(map, operands)))


def affine_max(rewriter: Builder, map: AffineMap, operands: Sequence[Mixed]) -> Mixed:
    return _extremum(rewriter, affine.Max, max, compose_each(bind(map, operands)))


def _extremum(
    rewriter: Builder,
    kind: type[affine.Extremum],
    choose: Callable[[Iterable[int]], int],
    applied: Applied,
) -> Mixed:
    results = applied.map.results
    if results == (Symbol(0),) and applied.map.num_symbols == 1:
        return applied.symbols[0]
    known = [each.value for each in results if isinstance(each, Constant)]
    return choose(known) if len(known) == len(results) else _create(rewriter, kind, applied)


def _bound(function: AffineExpr | AffineMap, operands: Sequence[Mixed]) -> Applied:
    if isinstance(function, AffineExpr):
        num_dims = function.dims[-1] + 1 if function.dims else 0
        function = AffineMap(num_dims, len(operands) - num_dims, (function,))
    return bind(function, operands)


def _create(
    rewriter: Builder, kind: type[affine.Apply | affine.Extremum], applied: Applied
) -> Value:
    op = kind(applied.operands, (INDEX,), {"map": applied.map}, location=rewriter.location)
    return rewriter.insert(op).results[0]
