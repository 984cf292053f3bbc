"""Sources whose locations are token numbers."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice, repeat

from transformd.ir.core.source import Position, Source
from transformd.ir.text.tokens import TOKEN, tokenize

WHOLE_FILE = -1
"""The location index of an implicit module, which mlir-opt puts at line 0."""


class ScannedSource(Source):
    """Its list of tokens ends with empty ones."""

    def tokens(self) -> list[str]:
        tokens = tokenize(self.text)
        tokens += "", ""
        return tokens

    def _starts(self) -> Iterator[int]:
        return map(re.Match.start, TOKEN.finditer(self.text), repeat(1))

    @cached_property
    def _offsets(self) -> tuple[array[int], Iterator[int]]:
        """Those found so far, and the search for the rest."""
        return array("q"), self._starts()

    def offset(self, index: int) -> int:
        found, rest = self._offsets
        if index >= len(found):
            found.extend(islice(rest, index + 1 - len(found)))
        return found[index] if index < len(found) else len(self.text)

    def locate(self, index: int) -> Position:
        if index == WHOLE_FILE:
            return Position(self.name, 0, 0)
        return self.position(self.offset(index))


class OpenedToken(ScannedSource):
    """The inside of a compound token."""

    def __init__(self, outer: ScannedSource, index: int, token: str) -> None:
        head, _, rest = token.partition("<")
        super().__init__(outer.name, f"<{rest}")
        self._outer, self._index, self._head = outer, index, head

    def tokens(self) -> list[str]:
        return [self._head, *super().tokens()]

    def _starts(self) -> Iterator[int]:
        return chain([-len(self._head)], super()._starts())

    def position(self, offset: int) -> Position:
        return self._outer.position(self._outer.offset(self._index) + len(self._head) + offset)


class Offsets(Source):
    """A view of a scanned source whose locations are offsets, for places between tokens."""

    def __init__(self, scanned: ScannedSource) -> None:
        super().__init__(scanned.name, scanned.text, scanned.first_line)
        self._scanned = scanned

    def position(self, offset: int) -> Position:
        return self._scanned.position(offset)
