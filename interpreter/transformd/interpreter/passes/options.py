"""Reads and spells the value of a pass option, by its annotation."""

from __future__ import annotations

import re
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from transformd.interpreter.passes.pipeline import boolean, unwrap

_ITEM = re.compile(r"""(?:"[^"]*"|'[^']*'|\{[^}]*\}|[^,])+""")


def read(annotation: Any, text: str) -> Any:
    """Raises `ValueError` if `text` is no value of that type."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return read(next(each for each in arguments if each is not NoneType), text)
    if origin is tuple:
        return tuple(read(arguments[0], unwrap(item.strip())) for item in _ITEM.findall(text))
    if origin is Literal:
        if text not in arguments:
            *others, last = filter(None, arguments)
            raise ValueError(f"expected {', '.join(others)}{' or ' if others else ''}{last}")
        return text
    if annotation is bool:
        return boolean(text)
    if annotation is str:
        return text
    if annotation not in (int, float):
        raise TypeError(f"a pass option cannot have the type {annotation}")
    try:
        return int(text, 16) if annotation is int and "x" in text else annotation(text)
    except ValueError:
        raise ValueError(f"expected {'an integer' if annotation is int else 'a number'}") from None


def spell(value: object) -> str:
    if isinstance(value, tuple):
        return "{" + ",".join(map(spell, value)) + "}"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{{{value}}}" if re.search(r"[\s,]", str(value)) else str(value)
