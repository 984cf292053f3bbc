"""Diagnostics as a compiler prints them: the place, the message, the source line and a caret."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from functools import cache

from transformd.ir.core import Diagnostic
from transformd.ir.core.location import Position

_COLOURS = {"error": 31, "warning": 35, "remark": 34, "note": 90, "help": 32}
_WIDEST_EXCERPT = 400


def show(diagnostics: Iterable[Diagnostic], sources: Mapping[str, str]) -> None:
    """Writes to standard error. `sources` holds each file's text, by name."""
    in_colour = sys.stderr.isatty()

    @cache
    def lines_of(name: str) -> list[str]:
        return sources.get(name, "").split("\n")

    def write(position: Position | None, label: str, message: str) -> None:
        tag = f"\x1b[1;{_COLOURS[label]}m{label}:\x1b[0m" if in_colour else f"{label}:"
        print(f"{position}: {tag}" if position else tag, message, file=sys.stderr)
        if position and 0 < position.line <= len(lines := lines_of(position.file)):
            print(_excerpt(lines[position.line - 1], position.column), file=sys.stderr)

    for diagnostic in diagnostics:
        code = f" [{diagnostic.code}]" if diagnostic.code else ""
        write(diagnostic.location.position, diagnostic.severity, diagnostic.message + code)
        for note in diagnostic.notes:
            write(note.location.position, "note", note.message)
        if diagnostic.help:
            write(None, "help", diagnostic.help)


def _excerpt(line: str, column: int) -> str:
    start = max(column - _WIDEST_EXCERPT // 2, 0) if len(line) > _WIDEST_EXCERPT else 0
    shown = line[start : start + _WIDEST_EXCERPT].rstrip("\r")
    indent = len(shown[: max(column - 1 - start, 0)].expandtabs())
    return f"{shown.expandtabs()}\n{' ' * indent}^"
