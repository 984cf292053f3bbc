"""Why bufferization allocates or copies, as data."""

from __future__ import annotations

from typing import Literal, NamedTuple

from transformd.ir.core import Operation, Value

Cause = Literal[
    "conflict",
    "read-only",
    "parallel",
    "loop-carried",
    "copy-before-write",
    "layout",
    "new-tensor",
    "insertion",
    "requested",
]


class Operand(NamedTuple):
    op: Operation
    position: int


class Reason(NamedTuple):
    """`op` is the op on tensors that the allocation or the copy is for."""

    cause: Cause
    op: Operation
    write: Operand | None = None
    read: Operand | None = None
    value: Value | None = None
    """The tensor that the write would have destroyed."""
    loop: Operation | None = None
    """The loop, if the read comes in a later iteration of it or in another of its threads."""
