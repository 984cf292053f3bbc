"""The lines that speak to lit, and the substitutions that DEFINE and REDEFINE make."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from transformd.ir.core import Location, Unsupported
from transformd.ir.core.source import Source

# lit finds a keyword anywhere in a line, even inside a word, as in `TODO-RUN:`.
_KEYWORD = re.compile(r"(RUN:|XFAIL:|REQUIRES:|UNSUPPORTED:|DEFINE:|REDEFINE:|END\.)(.*)")
_LINE = re.compile(r"%%|%\(line *(?:([+-]) *([0-9]{1,9}))?\)")
_DEFINITION = re.compile(r"\s*(%\{[_a-zA-Z][-_:0-9a-zA-Z]*\})\s*=(.*)")
_LONGEST_COMMAND = 1 << 20


class KeywordLine(NamedTuple):
    keyword: str
    text: str
    number: int
    location: Location


def read(source: Source) -> Iterator[KeywordLine]:
    """Up to `END.`, with each line that ends in a backslash joined to the next of its kind."""
    begun: list[KeywordLine] = []
    for found in _KEYWORD.finditer(source.text):
        if found[1] == "END.":
            if found[2].strip():
                continue
            break
        number, at = source.position(found.start()).line, Location(source, found.start())
        line = KeywordLine(found[1][:-1], _numbered(found[2].rstrip(), number), number, at)
        if begun and begun[0].keyword != line.keyword:
            break
        begun.append(line)
        if not line.text.endswith("\\"):
            texts = [*(each.text[:-1] for each in begun[:-1]), line.text]
            joined = "".join(texts) if line.keyword == "RUN" else " ".join(map(str.strip, texts))
            yield begun[0]._replace(text=joined.strip())
            begun = []
    if begun:
        raise Unsupported(f"the {begun[0].keyword} line has an unfinished \\", begun[0].location)


def _numbered(text: str, line: int) -> str:
    def value(found: re.Match[str]) -> str:
        return "%%" if found[0] == "%%" else str(line + int("".join(found.groups("")) or 0))

    return _LINE.sub(value, text)


class Substitutions:
    def __init__(self) -> None:
        self._values: dict[str, str] = {}

    def define(self, line: KeywordLine) -> None:
        parts = _DEFINITION.fullmatch(line.text)
        if not parts:
            message = f"expected '{line.keyword}: %{{name}} = value'"
            raise Unsupported(message, line.location)
        name, is_new = parts[1], line.keyword == "DEFINE"
        if (name in self._values) == is_new:
            fault, other = ("already", "REDEFINE") if is_new else ("not", "DEFINE")
            raise Unsupported(f"'{name}' is {fault} defined", line.location, f"use {other}:")
        self._values[name] = parts[2].strip()

    def expand(self, line: KeywordLine) -> str:
        """Each is expanded once, the last defined first, so a value may use those before it."""
        pieces = line.text.split("%%")
        for name, value in reversed(self._values.items()):
            growth = len(value) * sum(piece.count(name) for piece in pieces)
            if growth + sum(map(len, pieces)) > _LONGEST_COMMAND:
                message = f"the RUN line expands to more than {_LONGEST_COMMAND} characters"
                raise Unsupported(message, line.location)
            pieces = [piece.replace(name, value) for piece in pieces]
        return "%%".join(pieces)
