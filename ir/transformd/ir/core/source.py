"""Named texts. A line and column are worked out only when someone asks."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple


class Position(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Source:
    """A named text. `first_line` is where it starts in its file, for a case of a split file."""

    def __init__(self, name: str, text: str, first_line: int = 1) -> None:
        self.name = name
        self.text = text
        self.first_line = first_line

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    def position(self, offset: int) -> Position:
        index = bisect_right(self._line_starts, offset) - 1
        return Position(self.name, self.first_line + index, offset - self._line_starts[index] + 1)

    def locate(self, index: int) -> Position:
        """The position of a `Location` index, which for a plain source is an offset."""
        return self.position(index)
