"""Splits text into tokens with one regular expression.

A bracketed type or attribute, such as `tensor<4x?xf32>` or `dense<[1, 2]>`, is one compound token,
so that a repeated one costs a single lookup. The parser opens it only when it is new. One that is
too deep or unbalanced comes as plain tokens, which the parser reads just the same.
"""

from __future__ import annotations

import re
from functools import cached_property

from transformd.ir.core.location import Position, Source

WHOLE_FILE = -1
"""The location index of an implicit module, which mlir-opt puts at line 0."""

STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_SUFFIX = r"(?:[0-9]++|[A-Za-z_$.-][\w$.-]*+)"


def _brackets(depth: int) -> str:
    inner = f"|{_brackets(depth - 1)}" if depth else ""
    return rf'<(?:[^<>"/-]++|->|-|/(?!/)|{STRING}{inner})*+>(?!=)'


_PLAIN = (
    rf"%{_SUFFIX}(?:#[0-9]++)?|[A-Za-z_][\w$.]*+|{STRING}|0x[0-9A-Fa-f]++"
    rf"|[0-9]++(?:\.[0-9]*+(?:[eE][+-]?[0-9]++)?)?|#-\}}|[#!^]{_SUFFIX}"
    rf"|@(?:[A-Za-z_][\w$.]*+|{STRING})|->|\.\.\.|\{{-#|[^ \t\r\n]|\Z"
)
_COMPOUND = rf"(?:tensor|memref|vector|affine_map|dense|array|[#!][A-Za-z_][\w$.]*+){_brackets(3)}"
_TOKEN = re.compile(
    rf"[ \t\r\n]*+(?://[^\n]*+[ \t\r\n]*+)*+([,:=()\[\]]|{_COMPOUND}|{_PLAIN})", re.ASCII
)


class ScannedSource(Source):
    """A source whose locations are token numbers. The list ends with empty tokens."""

    def tokens(self) -> list[str]:
        return [*_TOKEN.findall(self.text), "", ""]

    @cached_property
    def offsets(self) -> list[int]:
        return [token.start(1) for token in _TOKEN.finditer(self.text)]

    def offset(self, index: int) -> int:
        return self.offsets[index] if index < len(self.offsets) else len(self.text)

    def locate(self, index: int) -> Position:
        return Position(self.name, 0, 0) if index == WHOLE_FILE else self.position(self.offset(index))


class OpenedToken(ScannedSource):
    """The inside of a compound token."""

    def __init__(self, outer: ScannedSource, index: int, token: str) -> None:
        head, _, rest = token.partition("<")
        super().__init__(outer.name, f"<{rest}")
        self._outer, self._index, self._head = outer, index, head

    def tokens(self) -> list[str]:
        return [self._head, *super().tokens()]

    @cached_property
    def offsets(self) -> list[int]:
        return [-len(self._head), *(token.start(1) for token in _TOKEN.finditer(self.text))]

    def position(self, offset: int) -> Position:
        return self._outer.position(self._outer.offset(self._index) + len(self._head) + offset)
