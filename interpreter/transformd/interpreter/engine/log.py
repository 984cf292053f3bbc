"""What a run has to say."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from transformd.interpreter.engine.failures import Definite
from transformd.ir.core import Diagnostic, Location
from transformd.ir.core.record import record

HintKey = tuple[str, Location, str]
"""A hint's code, its place, and what it is about where one place can have several."""


@record
class Query:
    """A `dlti.query`, and where its answer came from. `origin` is the op that held it."""

    keys: tuple[str, ...]
    location: Location
    source: Literal["target", "payload", "devices", "none"]
    value: str | None = None
    origin: Location | None = None


@dataclass
class Log:
    diagnostics: list[Diagnostic] = field(default_factory=list)
    output: list[str] = field(default_factory=list)
    """What `transform.print` wrote."""
    hints: dict[HintKey, Diagnostic] = field(default_factory=dict)
    queries: dict[Query, None] = field(default_factory=dict)
    has_bufferized: bool = False
    refuted: set[HintKey] = field(default_factory=set)

    def hint(
        self, code: str, message: str, location: Location, help: str | None = None, topic: str = ""
    ) -> None:
        """A hint is given once for each place, however often that place runs."""
        if self.is_open(key := (code, location, topic)):
            self.hints[key] = Diagnostic("warning", message, location, help=help, code=code)

    def is_open(self, key: HintKey) -> bool:
        return key not in self.hints and key not in self.refuted

    def refute(self, key: HintKey) -> None:
        """Withdraws a hint for good: one run of its place has shown that it is mistaken."""
        self.hints.pop(key, None)
        self.refuted.add(key)

    def require_no_hints(self) -> None:
        """Fails with each hint as an error."""
        errors = [
            Definite(f"{hint.message} [{hint.code}]", hint.location, hint.help)
            for hint in self.hints.values()
        ]
        if errors:
            errors[0].diagnostics = [error.diagnostic for error in errors]
            raise errors[0]
