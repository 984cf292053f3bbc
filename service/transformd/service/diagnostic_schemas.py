"""The JSON of texts, places and diagnostics, which every response is built on."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo

from transformd.ir import core
from transformd.ir.core.location_attributes import CallSiteLoc, FileLoc
from transformd.ir.core.source import Position, Source
from transformd.service.escapes import escape, unescape


def printable(text: Any, info: ValidationInfo) -> Any:
    """JSON has no way to hold the bytes of an MLIR string that are not UTF-8."""
    if not isinstance(text, str) or text.isascii():
        return text
    return escape(text) if info.context else text.encode(errors="replace").decode()


def _resolved(location: Any) -> Any:
    return location.position if isinstance(location, core.Location) else location


Text = Annotated[str, BeforeValidator(printable)]


class Answer(BaseModel):
    """A part of a response, which is read off the engine's object of the same shape."""

    model_config = ConfigDict(from_attributes=True)


class Location(Answer):
    file: Text
    line: int
    column: int

    def to_core(self) -> FileLoc:
        return FileLoc(unescape(self.file), (self.line, self.column), (self.line, self.column))


class _Written(Source):
    """A place in a text that only the server has read."""

    def __init__(self, at: Location) -> None:
        super().__init__(at.file, "")
        self.at = at

    def locate(self, index: int) -> Position:
        return self.at.to_core().position


Place = Annotated[Location | None, BeforeValidator(_resolved)]


class Diagnostic(Answer):
    severity: core.diagnostics.Severity
    message: Text
    location: Place
    notes: list[Diagnostic]
    help: Text | None
    called_from: list[Location] = Field([], description="Of a callsite location, innermost first.")
    written_at: Place = Field(None, description="In the request, if a loc(...) points elsewhere.")

    def to_core(self) -> core.Diagnostic:
        declared: Any = None
        for at in filter(None, reversed([self.location, *self.called_from])):
            declared = CallSiteLoc(at.to_core(), declared) if declared else at.to_core()
        source = _Written(self.written_at) if self.written_at else None
        return core.Diagnostic(
            self.severity,
            unescape(self.message),
            core.Location(source, declared=declared),
            [note.to_core() for note in self.notes],
            self.help and unescape(self.help),
            getattr(self, "code", None),
        )

    def as_text(self) -> str:
        """`file:line:col: severity: message`, with a line for each note and for the help."""
        at = self.location
        place = f"{at.file}:{at.line}:{at.column}: " if at else ""
        lines = [f"{place}{self.severity}: {self.message}", *(n.as_text() for n in self.notes)]
        return "\n".join([*lines, f"help: {self.help}"] if self.help else lines)


class Hint(Diagnostic):
    code: str
