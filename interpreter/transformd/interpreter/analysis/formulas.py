"""Statements about linear forms. Building one decides at once what the forms' bounds decide."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from transformd.interpreter.analysis.linear_forms import Form, greatest


@dataclass(frozen=True)
class AllOf:
    parts: tuple[Formula, ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple[Formula, ...]


Formula = Form | AllOf | AnyOf
"""A bare form says that it is not negative."""

TRUE, FALSE = AllOf(()), AnyOf(())


def is_never_negative(form: Form) -> bool:
    most = greatest(form * -1)
    return most is not None and most <= 0


def at_most(lhs: Form | int, rhs: Form | int) -> Formula:
    gap = Form() + rhs - lhs
    if is_never_negative(gap):
        return TRUE
    return FALSE if is_never_negative(gap * -1 - 1) else gap


def less(lhs: Form | int, rhs: Form | int) -> Formula:
    return at_most(lhs + 1, rhs)


def equal(lhs: Form | int, rhs: Form | int) -> Formula:
    return all_of([at_most(lhs, rhs), at_most(rhs, lhs)])


def all_equal(lhs: Sequence[Form], rhs: Sequence[Form]) -> Formula:
    return all_of(map(equal, lhs, rhs))


def precedes(lhs: Sequence[Form], rhs: Sequence[Form], *, if_equal: bool = False) -> Formula:
    """In lexicographic order."""
    found: Formula = TRUE if if_equal else FALSE
    for first, second in zip(reversed(lhs), reversed(rhs), strict=True):
        found = any_of([less(first, second), all_of([equal(first, second), found])])
    return found


def all_of(parts: Iterable[Formula]) -> Formula:
    return _joined(AllOf, parts, FALSE)


def any_of(parts: Iterable[Formula]) -> Formula:
    return _joined(AnyOf, parts, TRUE)


def _joined(kind: type[AllOf | AnyOf], parts: Iterable[Formula], decisive: Formula) -> Formula:
    kept: dict[Formula, None] = {}
    for part in parts:
        if part == decisive:
            return decisive
        kept |= dict.fromkeys(part.parts if isinstance(part, kind) else [part])
    return next(iter(kept)) if len(kept) == 1 else kind(tuple(kept))


def negation(formula: Formula) -> Formula:
    if isinstance(formula, Form):
        return formula * -1 - 1
    join = any_of if isinstance(formula, AllOf) else all_of
    return join(map(negation, formula.parts))


def implies(given: Formula, then: Formula) -> Formula:
    return any_of([negation(given), then])


def weight(formula: Formula) -> int:
    """How many inequalities it has."""
    return 1 if isinstance(formula, Form) else sum(map(weight, formula.parts))


def is_plainly_false(formula: Formula, given: Sequence[Form] = ()) -> bool:
    """Whether, in each of its cases, two of its inequalities contradict each other.

    This settles most questions about tiles at a small part of a solver's cost.
    """
    if isinstance(formula, AnyOf):
        return all(is_plainly_false(part, given) for part in formula.parts)
    parts = formula.parts if isinstance(formula, AllOf) else [formula]
    known = list(given)
    for part in parts:
        if isinstance(part, Form):
            if any(_contradict(part, other) for other in known):
                return True
            known.append(part)
    return any(is_plainly_false(part, known) for part in parts if not isinstance(part, Form))


def _contradict(one: Form, other: Form) -> bool:
    """Adds the two, weighted so that an unknown drops out."""
    factors = dict(other.terms)
    weights = {
        Fraction(-n) / factors[each] for each, n in one.terms if n * factors.get(each, 0) < 0
    }
    for weight in weights:
        most = greatest(one * weight.denominator + other * weight.numerator)
        if most is not None and most < 0:
            return True
    return False
