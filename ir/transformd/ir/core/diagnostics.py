"""Messages for the user, and the exceptions that carry them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, Self

from transformd.ir.core.location import Location
from transformd.ir.core.source import Position

Severity = Literal["error", "warning", "remark", "note"]


@dataclass
class Diagnostic:
    """`message` is in mlir-opt's words; our own advice goes in `help`. Hints have a `code`."""

    severity: Severity
    message: str
    location: Location
    notes: list[Diagnostic] = field(default_factory=list)
    help: str | None = None
    code: str | None = None

    @property
    def called_from(self) -> list[Position]:
        """The callers of a callsite location, innermost first."""
        declared = self.location.declared
        return [at for caller in (declared.callers if declared else ()) if (at := caller.position)]

    @property
    def written_at(self) -> Position | None:
        """The place in the user's text, where a `loc(...)` makes the diagnostic name another."""
        at = self.location.written_at
        return None if at == self.location.position else at


class DiagnosticError(Exception):
    """A failure that is the input's fault, or beyond what is built. Never a bug."""

    def __init__(self, message: str, location: Location, help: str | None = None) -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic("error", message, location, help=help)
        self.diagnostics = [self.diagnostic]  # more may follow, as one for each failed target

    def note(self, message: str, location: Location) -> Self:
        self.diagnostic.notes.append(Diagnostic("note", message, location))
        return self


class InvalidIR(DiagnosticError):
    """The text does not parse, or the IR does not verify."""


class Unsupported(DiagnosticError):
    """The input may well be valid, but needs something that is not built."""


class LimitExceeded(DiagnosticError):
    """The input is past a stated limit."""


def did_you_mean(name: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches  # only failures pay for the import

    near = get_close_matches(name[:200], list(known), n=1, cutoff=0.8)
    return f"did you mean '{near[0]}'?" if near else None


def sentences(parts: list[str]) -> str:
    """One help of several. As in any message, the first starts in lower case."""
    return ". ".join(parts[:1] + [each[:1].upper() + each[1:] for each in parts[1:]])
