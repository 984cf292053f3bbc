"""What the engine asks of the other tool. The service starts it, and screens what it is given."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from transformd.ir.core import Diagnostic, Limits, Location
from transformd.ir.text import PrintOptions

if TYPE_CHECKING:
    from transformd.interpreter.passes.pipeline import Stage

MLIR_VERSION = 22
WITH_LOCATIONS = PrintOptions(generic=True, debug_info=True)
"""The form in which IR crosses."""


@dataclass(frozen=True)
class Release:
    """Which tool it is: the name of its file, and the version of LLVM that it was built from."""

    name: str
    version: str

    @property
    def major(self) -> int | None:
        """None for a tool that does not tell."""
        number = self.version.partition(".")[0]
        return int(number) if number.isdecimal() else None

    @property
    def caveat(self) -> str | None:
        """For a help, where a difference in versions may be the cause."""
        if self.major == MLIR_VERSION:
            return None
        found = f"is MLIR {self.version}" if self.major else "names no version of LLVM"
        return f"{self.name} {found}, and transformd speaks MLIR {MLIR_VERSION}"


class Generic(NamedTuple):
    """IR that was printed here."""

    text: str
    has_raw_strings: bool = False
    """It holds a string inside an attribute or type that only the tool can take apart."""


@dataclass(frozen=True)
class Call:
    """One run of the tool. `name` is that of the payload's file."""

    payload: Generic
    name: str
    at: Location
    """Where a crash or a refusal is reported."""
    limits: Limits
    stages: Sequence[Stage] = ()
    library: Generic | None = None
    printing: PrintOptions = WITH_LOCATIONS


class Outcome(NamedTuple):
    ir: str | None
    """None if it failed."""
    output: str
    diagnostics: list[Diagnostic]
    hints: Sequence[Diagnostic] = ()


class Tool(Protocol):
    """Each method may raise a `DiagnosticError`: a refusal, a limit or a crash."""

    @property
    def release(self) -> Release: ...

    @property
    def dialects(self) -> Collection[str]: ...

    def to_generic(self, text: str, name: str, first_line: int, limits: Limits) -> str:
        """Converts any text or bytecode that the tool reads. The result is not verified."""

    def run(self, call: Call) -> Outcome: ...

    def allows_pass(self, name: str) -> bool: ...

    def allows_script(self, generic: str) -> bool: ...

    def screen_pass(self, stage: Stage) -> None:
        """Raises `Unsupported` unless it may run there, with those options."""
