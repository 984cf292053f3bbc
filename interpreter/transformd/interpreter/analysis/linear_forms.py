"""Linear forms over bounded unknowns, and the search for their greatest value.

An unknown's bounds mention only older unknowns, so replacing the newest one by a bound always ends.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from transformd.interpreter.analysis.formulas import Formula
    from transformd.ir.core.affine_expr import Operator

_SEARCH_STEPS = 400

_ages = count()


@dataclass(eq=False)
class Unknown:
    """An integer. If it has `choices`, it equals one of them."""

    lowers: Sequence[Form] = ()
    uppers: Sequence[Form] = ()
    choices: Sequence[Form] = ()
    is_exact: bool = True
    """Whether all that is known of it is written here, so that any solution can really occur."""
    name: str | None = None
    """What a witness calls it."""
    operation: tuple[Operator, Form, Form] | None = None
    """For a product or quotient of unknowns. Only a solver reads this, and `definition`."""
    definition: Formula | None = None
    age: int = field(default_factory=_ages.__next__)


@dataclass(frozen=True)
class Form:
    """A constant plus multiples of unknowns, oldest first."""

    constant: Fraction | int = 0
    terms: tuple[tuple[Unknown, Fraction | int], ...] = ()

    def __add__(self, other: Form | int) -> Form:
        if isinstance(other, int):
            return Form(self.constant + other, self.terms)
        factors = dict(self.terms)
        for unknown, factor in other.terms:
            factors[unknown] = factors.get(unknown, 0) + factor
        terms = sorted((term for term in factors.items() if term[1]), key=lambda term: term[0].age)
        return Form(self.constant + other.constant, tuple(terms))

    def __mul__(self, by: Fraction | int) -> Form:
        terms = tuple([(unknown, factor * by) for unknown, factor in self.terms if by])
        return Form(self.constant * by, terms)

    def __sub__(self, other: Form | int) -> Form:
        return self + other * -1

    @property
    def literal(self) -> int | None:
        return None if self.terms else int(self.constant)

    @property
    def newest(self) -> Unknown:
        return self.terms[-1][0]


def unknown(
    lowers: Sequence[Form] = (),
    uppers: Sequence[Form] = (),
    choices: Sequence[Form] = (),
    *,
    is_exact: bool = True,
    name: str | None = None,
) -> Form:
    if len(set(choices)) == 1:
        return choices[0]
    return Form(0, ((Unknown(lowers, uppers, choices, is_exact, name), 1),))


def greatest(form: Form) -> int | None:
    """A number that an integer-valued form never exceeds, if a search of fixed length finds one."""
    steps = iter(range(_SEARCH_STEPS))

    def search(form: Form) -> Fraction | float:
        if not form.terms:
            return form.constant
        if next(steps, None) is None:
            return math.inf
        (newest, factor), rest = form.terms[-1], Form(form.constant, form.terms[:-1])
        if bounds := newest.uppers if factor > 0 else newest.lowers:
            return min([search(rest + bound * factor) for bound in bounds])
        return max([search(rest + choice * factor) for choice in newest.choices], default=math.inf)

    found = search(form)
    return None if found == math.inf else math.floor(found)
