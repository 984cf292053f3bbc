"""Bounds an index in terms that some loops do not change: MLIR's computeIndependentBound."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice

from transformd.interpreter.analysis.linear_forms import Form, Unknown, greatest, unknown
from transformd.interpreter.analysis.value_bounds import BoundsReader, Size
from transformd.ir.core import DYNAMIC, INDEX, ShapedType, Value, constant_of
from transformd.ir.core.affine_expr import AffineExpr, Constant, Symbol
from transformd.ir.interfaces.loop_like import LoopLike

_MOST_TRIES = 400


def independent_upper_bound(
    value: Value, variables: Sequence[Value]
) -> tuple[AffineExpr, list[Value | Size]] | None:
    """An expression that `value` never exceeds, and what its symbols stand for."""
    changing = _made_from(variables, value)
    if value not in changing:
        return Symbol(0), [value]
    if (most := greatest(BoundsReader().form(value))) is not None:
        return Constant(most), []
    reader = BoundsReader()
    symbols: dict[Unknown, Value | Size] = {}
    for quantity in _fixed_inputs(value, changing):
        form = unknown()
        reader.define(quantity, form)
        symbols[form.newest] = quantity
    bounds = islice(_bounds(reader.form(value), symbols), _MOST_TRIES)
    bound = min(filter(None, bounds), key=lambda form: len(form.terms), default=None)
    if bound is None:
        return None
    scale = math.lcm(
        *(Fraction(n).denominator for n in (bound.constant, *dict(bound.terms).values()))
    )
    total: AffineExpr = Constant(0)
    for position, (_, factor) in enumerate(bound.terms):
        total += Symbol(position) * int(factor * scale)
    return (total + int(bound.constant * scale)) // scale, [
        symbols[each] for each, _ in bound.terms
    ]


def _made_from(variables: Sequence[Value], value: Value) -> set[Value]:
    """Among `value` and the values behind it. The rest of a long loop is not looked at."""
    loops = [each.block.parent for each in variables if each.block and each.block.parent]
    behind, takers = [value], {value: list[Value]()}
    for each in behind:
        maker = each.op or (each.block.parent if each.block else None)
        if maker and any(loop.defines_inside(each) for loop in loops):
            for operand in maker.operands:
                if operand not in takers:
                    behind.append(operand)
                takers.setdefault(operand, []).append(each)
    found, pending = set(variables), list(variables)
    while pending:
        fresh = [each for each in takers.get(pending.pop(), ()) if each not in found]
        found.update(fresh)
        pending += fresh
    return found


def _fixed_inputs(value: Value, changing: set[Value]) -> Iterator[Value | Size]:
    """The nearest values behind `value` that do not change, nearest first."""
    queue, seen = [value], {value}
    for each in queue:
        if each in changing:
            holder = each.block.parent if each.block else None
            maker = each.op or (holder if LoopLike.of(holder) else None)
            fresh = dict.fromkeys(v for v in (maker.operands if maker else ()) if v not in seen)
            seen.update(fresh)
            queue += fresh
        elif isinstance(each.type, ShapedType):
            yield from (Size(each, n) for n, size in enumerate(each.type.shape) if size == DYNAMIC)
        elif each.type is INDEX and constant_of(each) is None:
            yield each


def _bounds(form: Form, symbols: dict[Unknown, Value | Size]) -> Iterator[Form | None]:
    """Each way to replace the other unknowns by their bounds. None is a dead end."""
    others = [term for term in form.terms if term[0] not in symbols]
    if not others:
        yield form
        return
    newest, factor = others[-1]
    rest = form - Form(0, ((newest, factor),))
    bounds = newest.uppers if factor > 0 else newest.lowers
    if not bounds:
        yield None
    for bound in bounds:
        yield from _bounds(rest + bound * factor, symbols)
