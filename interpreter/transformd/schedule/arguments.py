"""Turns Python values into the attributes of a transform op."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any

from transformd.ir.core import (
    FALSE,
    I64,
    TRUE,
    UNIT,
    ArrayAttr,
    Attribute,
    DiagnosticError,
    DictionaryAttr,
    IntegerAttr,
    StringAttr,
)
from transformd.ir.define.kinds import Kind
from transformd.ir.text import parse
from transformd.schedule.errors import ScheduleError

_MISFITS = (AttributeError, DiagnosticError, LookupError, ScheduleError, TypeError, ValueError)


def attribute(text: str) -> Attribute:
    """The attribute that MLIR spells so, such as `0.0 : f32` or `#gpu.thread<x>`."""
    try:
        return parse(f"module attributes {{a.b =\n{text}}} {{}}", "attribute", None, 0).attributes[
            "a.b"
        ]
    except DiagnosticError as error:
        raise ScheduleError("invalid", error.diagnostics) from None


def encode(kind: Kind[Any], value: Any) -> Attribute:
    """The first reading of `value` that is of that kind. Raises `TypeError` if there is none."""
    for found in _readings(kind, value):
        with suppress(*_MISFITS):  # an encoder takes anything, so the parser is the judge
            if kind.accepts(found) and attribute(found.text) is found:
                return found
    wanted = " or ".join(map(repr, kind.cases)) or kind.description
    raise TypeError(f"expected {wanted}, got {value!r}")


def _readings(kind: Kind[Any], value: Any) -> Iterator[Attribute]:
    readers = [kind.encode] if kind.cases else [_literal, kind.encode, _parsed]
    for read in readers:
        found = None
        with suppress(*_MISFITS):
            found = read(value)
        is_letters = isinstance(value, str) and read is kind.encode and isinstance(found, ArrayAttr)
        if isinstance(found, Attribute) and not is_letters and (found is not UNIT or value is True):
            yield found


def _literal(value: Any) -> Attribute:
    if isinstance(value, Attribute):
        return value
    if isinstance(value, bool):
        return TRUE if value else FALSE
    if isinstance(value, Integral):
        return IntegerAttr(int(value), I64)
    if isinstance(value, float):
        return attribute(f"{value:.17e}")
    if isinstance(value, str):
        return StringAttr(value)
    if isinstance(value, Mapping):
        entries = {key: UNIT if each is None else _literal(each) for key, each in value.items()}
        return DictionaryAttr.of(entries)
    return ArrayAttr(tuple(map(_literal, value)))


def _parsed(value: Any) -> Attribute:
    """Where no string will do, a string is an attribute's text."""
    if isinstance(value, str):
        return attribute(value)
    return ArrayAttr(tuple(map(_parsed, value))) if isinstance(value, Sequence) else _literal(value)
