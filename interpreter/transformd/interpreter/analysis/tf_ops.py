"""Reads TensorFlow ops. They are known only in generic form, so nothing has verified them."""

from __future__ import annotations

from collections.abc import Collection

from transformd.ir.core import (
    ArrayAttr,
    Attribute,
    DictionaryAttr,
    FloatAttr,
    IntegerAttr,
    Operation,
    StringAttr,
    UnknownOp,
)


def properties(op: Operation) -> DictionaryAttr | None:
    found = op.properties if isinstance(op, UnknownOp) else None
    return found if isinstance(found, DictionaryAttr) else None


def attribute(op: Operation, key: str) -> Attribute | None:
    """From `<{...}>`, where TensorFlow prints an op's own attributes, or from `{...}`."""
    own = properties(op)
    return (own.mapping.get(key) if own else None) or op.attributes.get(key)


def word(op: Operation, key: str, choices: Collection[str], default: str | None = None) -> str:
    found = attribute(op, key) or StringAttr(default or "")
    if not isinstance(found, StringAttr) or found.value not in choices:
        raise op.error(f"requires attribute '{key}' to be one of {', '.join(choices)}")
    return found.value


def integers(
    op: Operation, key: str, lengths: Collection[int], default: list[int] | None = None
) -> list[int]:
    found = attribute(op, key)
    if found is None and default is not None:
        return default
    if isinstance(found, ArrayAttr) and len(found.elements) in lengths:
        numbers = [each.value for each in found.elements if isinstance(each, IntegerAttr)]
        if len(numbers) == len(found.elements):
            return numbers
    counts = " or ".join(map(str, lengths))
    raise op.error(f"requires attribute '{key}' to be a list of {counts} integers")


def flag(op: Operation, key: str, default: bool) -> bool:
    found = attribute(op, key)
    if found and not isinstance(found, IntegerAttr):
        raise op.error(f"requires attribute '{key}' to be true or false")
    return bool(found.value) if isinstance(found, IntegerAttr) else default


def number(op: Operation, key: str, default: float) -> float:
    found = attribute(op, key)
    if found and not isinstance(found, FloatAttr):
        raise op.error(f"requires attribute '{key}' to be a float")
    return found.value if isinstance(found, FloatAttr) else default


def data_format(op: Operation) -> str:
    """A letter for each axis. Only a batch norm may have five."""
    volumes = ("NDHWC", "NCDHW") if "BatchNorm" in op.name else ()
    return word(op, "data_format", ("NHWC", "NCHW", *volumes), "NHWC")


def strides(op: Operation) -> list[int]:
    return integers(op, "strides", [4])


def dilations(op: Operation) -> list[int]:
    return integers(op, "dilations", [4], [1, 1, 1, 1])


def explicit_paddings(op: Operation) -> list[int]:
    """Before and after, for each axis in turn; or none."""
    return integers(op, "explicit_paddings", [0, 8], [])
