"""Reads the constants behind values."""

from __future__ import annotations

from transformd.ir.core import DenseElementsAttr, FloatAttr, IntegerAttr, Value, constant_of
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import ub


def as_mixed(index: OpFoldResult) -> OpFoldResult:
    """The number if it is known, else the value."""
    known = constant_int(index)
    return index if known is None else known


def constant_scalar(value: Value) -> IntegerAttr | FloatAttr | None:
    """A scalar constant, or the element of a splat."""
    found = constant_of(value)
    if found is None:
        return None
    if isinstance(found, DenseElementsAttr):
        return found.splat
    return found if isinstance(found, (IntegerAttr, FloatAttr)) else None


def is_poison(value: Value) -> bool:
    return constant_of(value) is ub.POISON
