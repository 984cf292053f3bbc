"""Conditions on sizes and counts."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from transformd.interpreter.analysis.formulas import (
    TRUE,
    Formula,
    all_of,
    at_most,
    is_plainly_false,
    less,
    negation,
)
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader, Quantity
from transformd.interpreter.legality.conditions import (
    ASSUMED,
    PROVED,
    Condition,
    Verdict,
    refuted,
    unverified,
)
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.legality.questions import Question, precondition
from transformd.ir.core import IntegerType, Operation, Type, Value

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
        found = question.search(all_of([event, self.given(question.reader)]), *shown)
        if isinstance(found, str):
            return question.proof if found == "impossible" else unverified()
        witness = self.failure.format(*map(found.of, shown))
        # Where it hangs on the caller, the author may know that such sizes never come.
        return unverified(f"{witness}{found.inputs}") if found.inputs else refuted(witness)

    def given(self, reader: BoundsReader) -> Formula:
        """What may be taken for granted, since the original is undefined without it."""
        return precondition(reader, self.op)


class Believed(Bounded):
    """What an op is there to assume. It is believed unless it is provably wrong."""

    way_out: str | None = None

    def decide(self, facts: Facts) -> Verdict:
        verdict = super().decide(facts)
        if verdict.outcome != "unverified":
            return verdict
        question = Question(facts, self.op)
        if question.search(self.statement(question.reader)[0]) == "impossible":
            return refuted(verdict.detail or f"it is never so that {self.claim}")
        return ASSUMED


def fits(
    op: Operation, size: Quantity, most: Callable[[BoundsReader], Form], what: str, claim: str
) -> Bounded:
    """That `size`, the extent of `what`, is at most some number."""

    def statement(reader: BoundsReader) -> tuple[Formula, Sequence[Form]]:
        extent, room = reader.form(size), most(reader)
        return at_most(extent, room), [extent, room]

    return Bounded(op, claim, statement, f"{what} has {{}} elements, with room for {{}}")


def provable(op: Operation, claim: str, statement: Callable[[BoundsReader], Formula]) -> Bounded:
    """For `holds`, which shows no witness."""
    return Bounded(op, claim, lambda reader: (statement(reader), ()), "")


def positive(op: Operation, number: Value, name: str) -> Believed:
    """For a number that the payload computes, and that the new ops step or divide by."""

    def statement(reader: BoundsReader) -> tuple[Formula, Sequence[Form]]:
        return less(0, reader.form(number)), [reader.form(number)]

    return Believed(op, f"{name} is positive", statement, f"{name} is {{}}")


def fits_type(form: Form, type: Type, *, is_unsigned: bool = False) -> Formula:
    """`index` arithmetic is taken not to overflow."""
    if not isinstance(type, IntegerType):
        return TRUE
    half = 1 << (type.width - 1)
    least = 0 if is_unsigned else -half
    return all_of([at_most(least, form), less(form, least + 2 * half)])
