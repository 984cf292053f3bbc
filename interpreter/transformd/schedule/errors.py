"""What a schedule raises, and what it warns of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from transformd.interpreter.api import Status
from transformd.ir.core import Diagnostic


class ScheduleError(Exception):
    """A step failed, and the schedule is as it was before it. `status` is as the service gives."""

    def __init__(self, status: Status, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(status, diagnostics)
        self.status, self.diagnostics = status, diagnostics
        self.message, self.help = diagnostics[0].message, diagnostics[0].help

    def __str__(self) -> str:
        return "\n".join(map(spell, self.diagnostics))


class ScheduleHint(UserWarning):
    """Something that mlir-opt passes in silence, such as a match that finds nothing."""


def spell(diagnostic: Diagnostic) -> str:
    return "\n".join(_lines(diagnostic))


def _lines(diagnostic: Diagnostic) -> Iterator[str]:
    for each in (diagnostic, *diagnostic.notes):
        at = each.location.position
        yield f"{f'{at}: ' if at else ''}{each.severity}: {each.message}"
    if diagnostic.help:
        yield f"help: {diagnostic.help}"
