"""Reads the constants behind values."""

from __future__ import annotations

from transformd.ir.core import DenseElementsAttr, FloatAttr, IntegerAttr, Value, constant_of
from transformd.ir.define import Mixed


def constant_int(index: Mixed) -> int | None:
    """The signed value of a literal or of a scalar constant."""
    if isinstance(index, int):
        return index
    found = constant_of(index)
    return found.signed if isinstance(found, IntegerAttr) else None


def as_mixed(index: Mixed) -> Mixed:
    """The number if it is known, else the value."""
    known = constant_int(index)
    return index if known is None else known


def constant_scalar(value: Value) -> IntegerAttr | FloatAttr | None:
    """A scalar constant, or the element of a splat."""
    found = constant_of(value)
    if isinstance(found, DenseElementsAttr):
        return found.splat
    return found if isinstance(found, IntegerAttr | FloatAttr) else None
