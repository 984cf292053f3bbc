"""Splits text into tokens with one regular expression.

A bracketed type or attribute, such as `tensor<4x?xf32>` or `dense<[1, 2]>`, is one compound token,
so that a repeated one costs a single lookup. The parser opens it only when it is new. One that is
too deep or unbalanced comes as plain tokens, which the parser reads just the same.
"""

from __future__ import annotations

import re
from typing import Final

STRING: Final = r'"(?:[^"\\\n]++|\\.)*+"'
SUFFIX: Final = r"(?:[0-9]++|[A-Za-z_$.-][\w$.-]*+)"
_UNCLOSED_STRING: Final = r'"[^\n]*+\n?'  # taken whole, so no quote in it starts another search
_KEYWORDS: Final = ("tensor", "memref", "vector", "affine_map", "dense", "array")
_SHORT_TEXT: Final = 4_000
_LONG_LINE: Final = 1_000
_MOST_KNOWN: Final = 50_000


def _brackets(depth: int) -> str:
    inner = f"|{_brackets(depth - 1)}" if depth else ""
    return rf'<(?:[^<>"/-]++|->|-|/(?!/)|{STRING}{inner})*+>(?!=)'


_PLAIN: Final = (
    rf"%{SUFFIX}(?:#[0-9]++)?|[A-Za-z_][\w$.]*+|{STRING}|0x[0-9A-Fa-f]++(?!\w)"
    rf"|[0-9]++(?:\.[0-9]*+(?:[eE][+-]?[0-9]++)?)?|#-\}}|[#!^]{SUFFIX}"
    rf"|@(?:[A-Za-z_][\w$.]*+|{STRING})|->|\.\.\.|\{{-#|{_UNCLOSED_STRING}|[^ \t\r\n\0]|\Z"
)
_COMPOUND: Final = rf"(?:{'|'.join(_KEYWORDS)}|[#!][A-Za-z_][\w$.]*+){_brackets(3)}"
TOKEN: Final = re.compile(
    rf"[ \t\r\n\0]*+(?://[^\n\r]*+[ \t\r\n\0]*+)*+([,:=()\[\]]|{_COMPOUND}|{_PLAIN})", re.ASCII
)


def tokenize(text: str) -> list[str]:
    """As `TOKEN.findall`, but for the empty tokens at the end.

    IR repeats its lines and words, so each is matched once. That halves the time, and equal tokens
    are one object, which is hashed once.
    """
    if len(text) < _SHORT_TEXT:
        return TOKEN.findall(text)
    tokens: list[str] = []
    lines: dict[str, list[str]] = {}
    words: dict[str, list[str]] = {}
    start = 0
    while (end := text.find("\n", start)) >= 0:
        line = text[start:end]
        found = lines.get(line)
        if found is None:
            if len(lines) + len(words) > _MOST_KNOWN:
                lines.clear()
                words.clear()
            found = _by_words(line, words) if len(line) < _LONG_LINE else None
            if found is None:
                found = _piece(f"{line}\n")
            if found is None:
                break
            lines[line] = found
        tokens.extend(found)
        start = end + 1
    tokens.extend(TOKEN.findall(text, start))
    return tokens


def _by_words(line: str, known: dict[str, list[str]]) -> list[str] | None:
    """None if a token, or a comment, may have a space in it."""
    tokens: list[str] = []
    for word in line.lstrip(" ").split(" "):
        found = known.get(word)
        if found is None:
            found = None if "//" in word else _piece(f"{word}\n")
            if found is None or (found and found[-1].endswith("\n")):
                return None
            known[word] = found
        tokens.extend(found)
    return tokens


def _piece(text: str) -> list[str] | None:
    """None if a compound token may go on past the end."""
    tokens: list[str] = TOKEN.findall(text)
    while tokens and not tokens[-1]:
        tokens.pop()
    for at in range(1, len(tokens)):
        if tokens[at] == "<" and (tokens[at - 1] in _KEYWORDS or tokens[at - 1][0] in "#!"):
            return None
    return tokens
