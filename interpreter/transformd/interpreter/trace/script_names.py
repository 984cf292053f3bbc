"""The names that a script's author gave its handles, read back from its text."""

from __future__ import annotations

from transformd.ir.core import Value
from transformd.ir.core.memo import Memo
from transformd.ir.text.scanner import ScannedSource


class ScriptNames:
    def __init__(self) -> None:
        self._tokens = Memo(ScannedSource.tokens)

    def __getitem__(self, handle: Value) -> str:
        source, at = handle.location.source, handle.location.index
        if not isinstance(source, ScannedSource):
            return f"#{handle.index}"
        tokens = self._tokens[source]
        if handle.op is None:
            return tokens[at]
        names = _names_before(tokens, at)
        return names[handle.index] if names else f"#{handle.index}"


def _names_before(tokens: list[str], at: int) -> list[str]:
    """Reads `%a, %b:2 =` backwards from the op's name."""
    names: list[str] = []
    separator = "="
    while tokens[at - 1] == separator:
        if tokens[at - 2].startswith("%"):
            at -= 2
            names.insert(0, tokens[at])
        else:
            at -= 4
            names[:0] = [f"{tokens[at]}#{number}" for number in range(int(tokens[at + 2]))]
        separator = ","
    return names
