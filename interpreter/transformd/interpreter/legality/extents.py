"""Conditions on sizes and counts."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from transformd.interpreter.analysis.formulas import Formula, all_of, is_plainly_false, negation
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.conditions import (
    PROVED,
    Condition,
    Verdict,
    refuted,
    unverified,
)
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.legality.questions import Question, precondition
from transformd.ir.core import Operation

BOUND_IT = (
    "tile the op first, assert the bound with `cf.assert`, or give the function's `shapes` in the "
    "request"
)

Statement = Callable[[BoundsReader], tuple[Formula, Sequence[Form]]]
"""Gives what must hold, and the numbers that a witness shows."""


class Bounded(Condition):
    """A statement about integers, wherever `op` runs. `failure` has a `{}` for each number."""

    way_out: str | None = BOUND_IT

    def __init__(self, op: Operation, claim: str, statement: Statement, failure: str) -> None:
        super().__init__(op, claim)
        self.statement, self.failure = statement, failure

    def decide(self, facts: Facts) -> Verdict:
        question = Question(facts, self.op)
        wanted, shown = self.statement(question.reader)
        event = negation(wanted)
        if is_plainly_false(event):
            return PROVED
        found = question.search(all_of([event, precondition(question.reader, self.op)]), *shown)
        if isinstance(found, str):
            return question.proof if found == "impossible" else unverified()
        witness = self.failure.format(*map(found.of, shown))
        if not found.inputs:
            return refuted(witness)
        # The author may know that such sizes never come, but has not said so.
        return unverified(f"{witness}{found.inputs}")
