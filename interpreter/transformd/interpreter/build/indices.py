"""Builds index arithmetic, composed with the `affine.apply` ops behind it and folded if it can be.

`operands` are dimensions and then symbols. A bare expression has dimensions up to its highest one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from transformd.interpreter.analysis.affine_composition import Applied, compose, compose_each
from transformd.interpreter.analysis.affine_memo import remembered
from transformd.interpreter.analysis.affine_sums import CACHE_SIZE
from transformd.ir.core import INDEX, AffineMap, IntegerAttr, Value
from transformd.ir.core.affine_expr import AffineExpr, Constant, Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import affine, arith
from transformd.ir.rewrite import Builder

_FIRST_SYMBOL = (Symbol(0),)


def index_constant(rewriter: Builder, number: int) -> Value:
    op = arith.Constant((), (INDEX,), {"value": IntegerAttr(number, INDEX)})
    return rewriter.insert(op).results[0]


def as_value(rewriter: Builder, index: OpFoldResult) -> Value:
    return index if isinstance(index, Value) else index_constant(rewriter, index)


def affine_apply(
    rewriter: Builder, function: AffineExpr | AffineMap, operands: Sequence[OpFoldResult]
) -> OpFoldResult:
    map = _as_map(function, len(operands))
    if (position := map.positions[0]) is not None:
        chosen = operands[position]
        if not isinstance(chosen, Value) or chosen.op is None:  # nothing to compose with
            return chosen
    applied = remembered(compose, map, operands)
    result = applied.map.results[0]
    if isinstance(result, Constant):
        return result.value
    return applied.operand_for(result) or _create(rewriter, affine.Apply, applied)


def composed_apply(
    rewriter: Builder, function: AffineExpr | AffineMap, operands: Sequence[OpFoldResult]
) -> Value:
    """As `affine_apply`, but always an op."""
    return _create(
        rewriter, affine.Apply, remembered(compose, _as_map(function, len(operands)), operands)
    )


def affine_min(rewriter: Builder, map: AffineMap, operands: Sequence[OpFoldResult]) -> OpFoldResult:
    return _extremum(rewriter, affine.Min, min, remembered(compose_each, map, operands))


def affine_max(rewriter: Builder, map: AffineMap, operands: Sequence[OpFoldResult]) -> OpFoldResult:
    return _extremum(rewriter, affine.Max, max, remembered(compose_each, map, operands))


def _extremum(
    rewriter: Builder,
    kind: type[affine.Extremum],
    choose: Callable[[Iterable[int]], int],
    applied: Applied,
) -> OpFoldResult:
    results = applied.map.results
    if results == _FIRST_SYMBOL and applied.map.num_symbols == 1:
        return applied.symbols[0]
    known = [each.value for each in results if isinstance(each, Constant)]
    return choose(known) if len(known) == len(results) else _create(rewriter, kind, applied)


@lru_cache(CACHE_SIZE)
def _as_map(function: AffineExpr | AffineMap, num_inputs: int) -> AffineMap:
    if isinstance(function, AffineMap):
        return function
    num_dims = function.dims[-1] + 1 if function.dims else 0
    return AffineMap(num_dims, num_inputs - num_dims, (function,))


def _create(
    rewriter: Builder, kind: type[affine.Apply | affine.Extremum], applied: Applied
) -> Value:
    op = kind(applied.operands, (INDEX,), {"map": applied.map})
    return rewriter.insert(op).results[0]
