"""What a run has to say."""

from __future__ import annotations

from dataclasses import dataclass, field

from transformd.ir.core import Diagnostic, Location, Operation


@dataclass
class Log:
    diagnostics: list[Diagnostic] = field(default_factory=list)
    output: list[str] = field(default_factory=list)
    """What `transform.print` wrote."""
    promises: dict[Operation, str] = field(default_factory=dict)
    """The transform ops that are right only on the author's word, and what that word is."""
    hints: dict[tuple[str, Location], Diagnostic] = field(default_factory=dict)

    def hint(self, code: str, message: str, location: Location, help: str | None = None) -> None:
        """A hint is given once for each place, however often that place runs."""
        hint = Diagnostic("warning", message, location, help=help, code=code)
        self.hints.setdefault((code, location), hint)
