"""The ways in which a run stops early."""

from __future__ import annotations

from transformd.interpreter.executor.verdicts import FaultKind
from transformd.ir.core import Operation


def named(op: Operation) -> str:
    place = op.location.position
    return f"'{op.name}'" + (f" at line {place.line}" if place else "")


class Stop(Exception):
    op: Operation | None = None
    """The innermost op that was running."""

    def describe(self) -> str:
        return f"'{self.op.name}' {self}" if self.op else str(self)


class CannotRun(Stop):
    """The executor falls short, which says nothing about the program."""


class OverBudget(CannotRun):
    pass


class TooSparse(CannotRun):
    """A sampled run left out so much that nothing remains to compare."""


class NoEvidence(CannotRun):
    """The two sides agreed, but they would have agreed on a fault too."""


class Fault(Stop):
    """The program has undefined behaviour on these inputs."""

    kind: FaultKind = "undefined_behavior"


class Race(Fault):
    kind = "race"


class OutOfBounds(Fault):
    kind = "out_of_bounds"


class WrongSize(OutOfBounds):
    """It would have gone well had a size of `found` been `wanted`.

    `site` tells this demand from the others that the same op makes.
    """

    def __init__(self, message: str, found: int, wanted: int, site: object = None) -> None:
        super().__init__(message)
        self.found, self.wanted, self.site = found, wanted, site
