"""What a step needs in order to be right, and what can be found out about that."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from transformd.ir.core import Location, Operation
from transformd.ir.core.record import record

if TYPE_CHECKING:
    from transformd.interpreter.executor.verdicts import DifferenceKind
    from transformd.interpreter.legality.facts import Facts

Outcome = Literal["proved", "tested", "assumed", "trusted", "refuted", "unverified"]


@record
class Verdict:
    outcome: Outcome
    detail: str | None = None
    """The witness of a refutation; or what stood in the way of a proof."""
    notes: Sequence[tuple[str, Location]] = ()


PROVED, ASSUMED = Verdict("proved"), Verdict("assumed")


def unverified(why: str | None = None, notes: Sequence[tuple[str, Location]] = ()) -> Verdict:
    return Verdict("unverified", why, notes)


def refuted(witness: str, notes: Sequence[tuple[str, Location]] = ()) -> Verdict:
    return Verdict("refuted", witness, notes)


class Condition:
    """A statement about the payload op `op`. `claim` completes "the step is right only if ..."."""

    way_out: str | None = None
    """How the author can make it provable."""
    kind: DifferenceKind = "values"
    """What goes wrong where it fails."""

    def __init__(self, op: Operation, claim: str) -> None:
        self.op, self.claim = op, claim

    def decide(self, facts: Facts) -> Verdict:
        """Reads the payload, and changes nothing. By default no analysis can tell."""
        return unverified()


class Assumption(Condition):
    """What an op is there to assume. It is believed, and listed in the answer."""

    def decide(self, facts: Facts) -> Verdict:
        return ASSUMED
