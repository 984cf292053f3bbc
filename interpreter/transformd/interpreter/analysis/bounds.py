"""Bounds and comparisons of indices and of the sizes of shaped values.

Every answer is proved, taking it that index arithmetic does not overflow. None and False mean only
that no proof was found. Bounds include their ends.
"""

from __future__ import annotations

from itertools import product
from typing import NamedTuple

from transformd.interpreter.analysis.affine_composition import Applied
from transformd.interpreter.analysis.linear_forms import Form, greatest, unknown
from transformd.interpreter.analysis.value_bounds import BoundsReader, Quantity
from transformd.ir.core import Value
from transformd.ir.core.affine_expr import AffineExpr
from transformd.ir.dialects import affine


def constant_upper_bound(quantity: Quantity) -> int | None:
    return greatest(BoundsReader().form(quantity))


def constant_lower_bound(quantity: Quantity) -> int | None:
    negated = greatest(BoundsReader().form(quantity) * -1)
    return None if negated is None else -negated


def provably_le(lhs: Quantity, rhs: Quantity) -> bool:
    reader = BoundsReader()
    return _is_at_most_zero(reader.form(lhs) - reader.form(rhs))


def provably_equal(lhs: Quantity, rhs: Quantity) -> bool:
    reader = BoundsReader()
    difference = reader.form(lhs) - reader.form(rhs)
    return _is_at_most_zero(difference) and _is_at_most_zero(difference * -1)


def constant_difference(lhs: Quantity, rhs: Quantity) -> int | None:
    """`lhs - rhs`, if it is always the same."""
    reader = BoundsReader()
    difference = reader.form(lhs) - reader.form(rhs)
    most = greatest(difference)
    return most if most is not None and greatest(difference * -1) == -most else None


class LastStep(NamedTuple):
    """A fact about `variable`: whether a whole `step` still fits between it and `end`."""

    variable: Value
    end: Value
    step: Value
    fits: bool


def deciding_result(op: affine.Extremum, given: LastStep | None = None) -> AffineExpr | None:
    """The result of its map that an `affine.min` or `affine.max` always takes."""
    reader = BoundsReader()
    if given:
        last = reader.form(given.end) - reader.form(given.step)
        reader.define(given.variable, unknown((), [last]) if given.fits else unknown([last + 1]))
    sign = 1 if isinstance(op, affine.Min) else -1
    forms = reader.results(op.map, op.operands)
    winners = [
        result
        for result, form in zip(op.map.results, forms, strict=True)
        if all(_is_at_most_zero((form - other) * sign) for other in forms)
    ]
    return min(winners, key=lambda result: result.size, default=None)


def provably_ordered(lower: Applied, upper: Applied) -> bool:
    """Whether no result of `lower` exceeds one of `upper`."""
    reader = BoundsReader()
    pairs = product(reader.results(*lower), reader.results(*upper))
    return all(_is_at_most_zero(low - high) for low, high in pairs)


def _is_at_most_zero(form: Form) -> bool:
    most = greatest(form)
    return most is not None and most <= 0
