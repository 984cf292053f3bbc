"""Index lists, such as `[0, %i]`, that an op stores as an array and some operands."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import DYNAMIC, IntegerAttr, Value, constant_of

OpFoldResult = int | Value
"""An index that is either known or computed."""


def merge_mixed(static: Sequence[int], dynamic: Sequence[Value]) -> tuple[OpFoldResult, ...]:
    if not dynamic:
        return tuple(static)
    rest = iter(dynamic)
    return tuple([next(rest) if entry == DYNAMIC else entry for entry in static])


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
    if isinstance(index, int):
        return index
    found = constant_of(index)
    return found.signed if isinstance(found, IntegerAttr) else None
