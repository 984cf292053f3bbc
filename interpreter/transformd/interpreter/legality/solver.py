"""Hands a formula to z3, which is loaded on first use."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from transformd.interpreter.analysis.formulas import AllOf, Formula
from transformd.interpreter.analysis.linear_forms import Form, Unknown

# z3 counts its own steps, so an answer never depends on the machine's load.
_MOST_STEPS = 2_000_000
_MOST_NAMED = 8

Unsolved = Literal["impossible", "unknown"]


@dataclass(frozen=True)
class Solution:
    values: Mapping[Unknown, int]

    @property
    def is_exact(self) -> bool:
        """Whether it can really occur, and does not just fit the little that is known."""
        return all(each.is_exact for each in self.values)

    def of(self, form: Form) -> int:
        return int(form.constant + sum(self.values[each] * factor for each, factor in form.terms))

    @property
    def inputs(self) -> str:
        """Such as " where argument 1 is 9"; empty if no input plays a part."""
        named = sorted((each.name, value) for each, value in self.values.items() if each.name)
        parts = [f"{name} is {value}" for name, value in named[:_MOST_NAMED]]
        parts += ["so on"] * (len(named) > _MOST_NAMED)
        return f" where {' and '.join(parts)}" if parts else ""


class Solver:
    """One for each run. It answers a repeated question, as a model's layers ask, from memory."""

    def __init__(self) -> None:
        self._context: Any = None
        self._answers: dict[str, list[int] | Unsolved] = {}

    def solve(self, formula: Formula, *shown: Form) -> Solution | Unsolved:
        """A solution has values for the unknowns of `shown` too."""
        script = _Script()
        text = script.text(formula, shown)
        if text not in self._answers:
            self._answers[text] = self._integers(text, len(script.names))
        found = self._answers[text]
        if isinstance(found, str):
            return found
        return Solution(dict(zip(script.names, found, strict=True)))

    def _integers(self, text: str, count: int) -> list[int] | Unsolved:
        import z3

        model = self.model_of(text)
        if isinstance(model, str):
            return "impossible" if model == "impossible" else "unknown"
        variables = [z3.Int(f"x{number}", self._context) for number in range(count)]
        return [model.eval(each, model_completion=True).as_long() for each in variables]

    def model_of(self, text: str) -> Any:
        """z3's model of the assertions in an SMT-LIB text, or an `Unsolved`."""
        import z3

        self._context = self._context or z3.Context()
        solver = z3.SimpleSolver(self._context)
        solver.set("rlimit", _MOST_STEPS)
        solver.set("ctrl_c", False)
        solver.from_string(text)
        found = solver.check()
        return (
            solver.model() if found == z3.sat else "impossible" if found == z3.unsat else "unknown"
        )


class _Script:
    """SMT-LIB, with the unknowns numbered as they are met, so that like questions read alike."""

    def __init__(self) -> None:
        self.names: dict[Unknown, str] = {}
        self._pending: list[Unknown] = []

    def text(self, formula: Formula, shown: tuple[Form, ...]) -> str:
        facts = [self._formula(formula)]
        for form in shown:
            self._term(form)
        while self._pending:
            facts += self._constraints(self._pending.pop())
        declarations = [f"(declare-const {name} Int)" for name in self.names.values()]
        return "\n".join([*declarations, *(f"(assert {each})" for each in facts)])

    def _constraints(self, unknown: Unknown) -> list[str]:
        name, itself = self.names[unknown], Form(0, ((unknown, 1),))
        if unknown.operation:
            operator, lhs, rhs = unknown.operation
            left, right = self._term(lhs), self._term(rhs)
            if operator == "*":
                return [f"(= {name} (* {left} {right}))"]
            value = {
                "floordiv": f"(div {left} {right})",
                "ceildiv": f"(- (div (- {left}) {right}))",
                "mod": f"(mod {left} {right})",
            }[operator]
            stated = [] if unknown.definition is None else [self._formula(unknown.definition)]
            return [f"(=> (> {right} 0) (= {name} {value}))", *stated]
        found = [self._formula(itself - each) for each in unknown.lowers]
        found += [self._formula(each - itself) for each in unknown.uppers]
        if unknown.choices:
            options = [f"(= {name} {self._term(each)})" for each in unknown.choices]
            found.append(f"(or {' '.join(options)})")
        if unknown.definition is not None:
            found.append(self._formula(unknown.definition))
        return found

    def _formula(self, formula: Formula) -> str:
        if isinstance(formula, Form):
            numbers = [formula.constant, *(factor for _, factor in formula.terms)]
            scale = math.lcm(*(each.denominator for each in numbers))
            return f"(>= {self._term(formula * scale)} 0)"
        operator = "and true" if isinstance(formula, AllOf) else "or false"
        return f"({operator} {' '.join(map(self._formula, formula.parts))})"

    def _term(self, form: Form) -> str:
        parts = [_number(form.constant)]
        for unknown, factor in form.terms:
            if unknown not in self.names:
                self.names[unknown] = f"x{len(self.names)}"
                self._pending.append(unknown)
            parts.append(f"(* {_number(factor)} {self.names[unknown]})")
        return f"(+ {' '.join(parts)})" if form.terms else parts[0]


def _number(value: Fraction | int) -> str:
    return f"(- {int(-value)})" if value < 0 else str(int(value))
