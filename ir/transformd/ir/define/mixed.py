"""Index lists, such as `[0, %i]`, that an op stores as an array and some operands."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import DYNAMIC, IntegerAttr, Value, constant_of

OpFoldResult = int | Value
"""An index that is either known or computed."""


def merge_mixed(static: Sequence[int], dynamic: Sequence[Value]) -> tuple[OpFoldResult, ...]:
    if not dynamic:
        return tuple(static)
    merged: list[OpFoldResult] = []
    used = 0
    for entry in static:
        if entry == DYNAMIC:
            merged.append(dynamic[used])
            used += 1
        else:
            merged.append(entry)
    return tuple(merged)


def split_mixed(entries: Sequence[OpFoldResult]) -> tuple[tuple[int, ...], list[Value]]:
    static: list[int] = []
    dynamic: list[Value] = []
    for entry in entries:
        if isinstance(entry, Value):
            static.append(DYNAMIC)
            dynamic.append(entry)
        else:
            static.append(entry)
    return tuple(static), dynamic


def constant_int(index: OpFoldResult) -> int | None:
    """The signed value of a literal or of a scalar constant."""
    if not isinstance(index, Value):
        return index
    found = constant_of(index)
    return found.signed if found is not None and isinstance(found, IntegerAttr) else None
