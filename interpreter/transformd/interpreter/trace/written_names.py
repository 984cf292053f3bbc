"""The names that an author gave to values and handles, read back from the text."""

from __future__ import annotations

from transformd.ir.core import Value
from transformd.ir.core.memo import Memo
from transformd.ir.text.scanner import ScannedSource


class WrittenNames:
    """Only for values as they were parsed: a new op takes the location of another."""

    def __init__(self) -> None:
        self._tokens = Memo(ScannedSource.tokens)

    def __getitem__(self, value: Value) -> str:
        return self.get(value) or f"#{value.index}"

    def get(self, value: Value) -> str | None:
        source, at = value.location.source, value.location.index
        if not isinstance(source, ScannedSource):
            return None
        tokens = self._tokens[source]
        if value.op is None:
            return tokens[at] if tokens[at].startswith("%") else None
        names = _names_before(tokens, at)
        return names[value.index] if len(names) == len(value.op.results) else None


def _names_before(tokens: list[str], at: int) -> list[str]:
    """Reads `%a, %b:2 =` backwards from the op's name."""
    names: list[str] = []
    separator = "="
    while tokens[at - 1] == separator:
        if tokens[at - 2].startswith("%"):
            at -= 2
            names.insert(0, tokens[at])
        elif tokens[at - 3] == ":" and tokens[at - 2].isdigit():
            at -= 4
            name, count = tokens[at], int(tokens[at + 2])
            names[:0] = [f"{name}#{number}" for number in range(count)] if count > 1 else [name]
        else:
            break
        separator = ","
    return names
