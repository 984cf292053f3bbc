"""Carries the bytes of MLIR text that are not UTF-8 through JSON, as private-use characters."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

_BASE = 0x10FE00
_UNSAFE = re.compile("[\udc80-\udcff\U0010fe80-\U0010feff]+")
_ESCAPED = re.compile("[\U0010fe80-\U0010feff]+")


def escape(text: str) -> str:
    def spell(found: re.Match[str]) -> str:
        return "".join([chr(_BASE + byte) for byte in found[0].encode(errors="surrogateescape")])

    return text if text.isascii() else _UNSAFE.sub(spell, text)


def unescape(text: str) -> str:
    def read(found: re.Match[str]) -> str:
        return bytes([ord(each) - _BASE for each in found[0]]).decode(errors="surrogateescape")

    return text if text.isascii() else _ESCAPED.sub(read, text)


def throughout(convert: Callable[[str], str], value: Any) -> Any:
    """Converts every string of a JSON value, keys too."""
    if isinstance(value, dict):
        return {convert(key): throughout(convert, each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [throughout(convert, each) for each in value]
    return convert(value) if isinstance(value, str) else value
