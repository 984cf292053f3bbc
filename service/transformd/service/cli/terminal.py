"""Diagnostics as a compiler prints them: the place, the message, the source line and a caret."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Mapping
from typing import TextIO

from transformd.ir.core import Diagnostic
from transformd.ir.core.memo import Memo
from transformd.ir.core.source import Position

_COLOURS = {"error": 31, "warning": 35, "remark": 34, "note": 90, "help": 32}
_WIDEST_EXCERPT = 400
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


class Terminal:
    """Writes to `stream`, or else standard error. `sources` holds each file's text, by name."""

    def __init__(self, sources: Mapping[str, str], stream: TextIO | None = None) -> None:
        self._stream = stream or sys.stderr
        self._lines = Memo[str, list[str]](lambda name: _lines_of(sources.get(name)))
        self._in_colour = self._stream.isatty()

    def show(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            location, code = diagnostic.location, f" [{diagnostic.code}]" if diagnostic.code else ""
            self._write(location.position, diagnostic.severity, diagnostic.message + code)
            for caller in diagnostic.called_from:
                self._write(caller, "note", "called from")
            if diagnostic.written_at:
                self._write(diagnostic.written_at, "note", "written here")
            for note in diagnostic.notes:
                self._write(note.location.position, "note", note.message)
            if diagnostic.help:
                self._write(None, "help", diagnostic.help)

    def _write(self, position: Position | None, label: str, message: str) -> None:
        tag = f"\x1b[1;{_COLOURS[label]}m{label}:\x1b[0m" if self._in_colour else f"{label}:"
        place = f"{printable(str(position))}: " if position else ""
        print(f"{place}{tag}", printable(message), file=self._stream)
        if position and 0 < position.line <= len(lines := self._lines[position.file]):
            print(_excerpt(lines[position.line - 1], position.column), file=self._stream)


def printable(text: str) -> str:
    """A control character could move the cursor or retitle the window, so each becomes a mark."""
    return _CONTROL.sub("\ufffd", text)


def _lines_of(text: str | None) -> list[str]:
    """Bytecode and other binary files have none to show."""
    return [] if text is None or "\0" in text[:100] else text.split("\n")


def show(diagnostics: Iterable[Diagnostic], sources: Mapping[str, str]) -> None:
    Terminal(sources).show(diagnostics)


def _excerpt(line: str, column: int) -> str:
    start = max(column - _WIDEST_EXCERPT // 2, 0) if len(line) > _WIDEST_EXCERPT else 0
    shown = line[start : start + _WIDEST_EXCERPT].rstrip("\r")
    indent = len(shown[: max(column - 1 - start, 0)].expandtabs())
    return f"{printable(shown.expandtabs())}\n{' ' * indent}^"
