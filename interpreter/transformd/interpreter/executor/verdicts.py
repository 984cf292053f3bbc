"""What a check finds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal

from transformd.ir.core import Location
from transformd.ir.core.record import record

FaultKind = Literal["out_of_bounds", "race", "undefined_behavior"]
DifferenceKind = Literal["values", "shape", "undefined_contents", "leak", FaultKind]
Shapes = Mapping[str, Sequence[Sequence[int]]]
"""By function name, the sizes of each argument. One size for an integer argument is its value."""


@record
class Example:
    output: str
    index: list[int]
    before: str
    after: str


@record
class BadStep:
    name: str
    location: Location


@record
class Check:
    verdict: Literal["same", "different", "not_checked"]
    reason: str | None = None
    # The rest describe a difference.
    kind: DifferenceKind | None = None
    function: str | None = None
    shapes: list[list[int]] | None = None
    wrong_elements: int | None = None
    total_elements: int | None = None
    example: Example | None = None
    location: Location | None = None
    first_bad_step: BadStep | None = None

    def __str__(self) -> str:
        verdict = self.verdict.replace("_", " ") + (f" ({self.kind})" if self.kind else "")
        return f"{verdict}: {self.reason}" if self.reason else verdict
