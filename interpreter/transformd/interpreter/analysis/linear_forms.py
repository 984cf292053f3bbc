"""Linear forms over bounded unknowns, and the search for their greatest value.

An unknown's bounds mention only older unknowns, so replacing the newest one by a bound always ends.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import count
from typing import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from transformd.interpreter.analysis.formulas import Formula
    from transformd.ir.core.affine_expr import Operator

_SEARCH_STEPS = 400

_ages = count()


class Unknown:
    """An integer. If it has `choices`, it equals one of them."""

    def __init__(
        self,
        lowers: Sequence[Form] = (),
        uppers: Sequence[Form] = (),
        choices: Sequence[Form] = (),
        is_exact: bool = True,
        name: str | None = None,
    ) -> None:
        self.lowers = lowers
        self.uppers = uppers
        self.choices = choices
        self.is_exact = is_exact
        """Whether all that is known of it is written here, so any solution can really occur."""
        self.name = name
        """What a witness calls it."""
        self.operation: tuple[Operator, Form, Form] | None = None
        """For a product or quotient of unknowns. Only a solver reads this, and `definition`."""
        self.definition: Formula | None = None
        self.age = next(_ages)


class Form:
    """A constant plus multiples of unknowns, oldest first."""

    # No dataclass: compiled code would leave its methods to the interpreter.
    def __init__(
        self, constant: Fraction | int = 0, terms: tuple[tuple[Unknown, Fraction | int], ...] = ()
    ) -> None:
        self.constant: Final = constant
        self.terms: Final = terms

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Form)
            and self.constant == other.constant
            and self.terms == other.terms
        )

    def __hash__(self) -> int:
        return hash((self.constant, self.terms))

    def __add__(self, other: Form | int) -> Form:
        if isinstance(other, int):
            return Form(self.constant + other, self.terms)
        if not (self.terms and other.terms):
            return Form(self.constant + other.constant, self.terms or other.terms)
        factors = dict(self.terms)
        for unknown, factor in other.terms:
            factors[unknown] = factors.get(unknown, 0) + factor
        terms = sorted((term for term in factors.items() if term[1]), key=lambda term: term[0].age)
        return Form(self.constant + other.constant, tuple(terms))

    def __mul__(self, by: Fraction | int) -> Form:
        terms = tuple([(unknown, _whole(factor * by)) for unknown, factor in self.terms if by])
        return Form(_whole(self.constant * by), terms)

    def __sub__(self, other: Form | int) -> Form:
        return self + other * -1

    @property
    def literal(self) -> int | None:
        return None if self.terms else int(self.constant)

    @property
    def newest(self) -> Unknown:
        return self.terms[-1][0]


def _whole(number: Fraction | int) -> Fraction | int:
    """A fraction takes a hundred times as long to add as an int."""
    return number.numerator if number.denominator == 1 else number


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
