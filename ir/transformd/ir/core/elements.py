"""Shaped constants. A splat is never expanded, and other data stays bytes until it is read."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from transformd.ir.core import floats
from transformd.ir.core.attributes import (
    Attribute,
    FloatAttr,
    IntegerAttr,
    spell_scalar,
    wrap_integer,
)
from transformd.ir.core.interned import Speller
from transformd.ir.core.types import (
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    ShapedType,
    Type,
)

Scalar = IntegerType | IndexType | FloatType

_MOST_ELEMENTS_IN_DECIMAL = 100


class ElementsAttr(Attribute):
    type: ShapedType


class DenseElementsAttr(ElementsAttr):
    """Row-major little-endian data, a whole number of bytes a scalar. A splat holds one element.

    A complex element is two scalars.
    """

    data: bytes

    @classmethod
    def _canonical(cls, *fields: Any) -> tuple[Any, ...]:
        type, data = fields
        first = data[: element_bytes(type.element)]
        if data.endswith(first) and data == first * (len(data) // len(first or b"0")):
            data = first if type.count else b""
        return type, data

    @staticmethod
    def from_scalars(type: ShapedType, scalars: Sequence[int]) -> DenseElementsAttr:
        """From integers, or the bits of floats: those of every element, or of one for a splat."""
        scalar = scalar_of(type.element)
        size, mask = element_bytes(scalar), (1 << scalar.width) - 1
        data = b"".join([(each & mask).to_bytes(size, "little") for each in scalars])
        return DenseElementsAttr(type, data)

    @staticmethod
    def of(type: ShapedType, elements: Sequence[IntegerAttr | FloatAttr]) -> DenseElementsAttr:
        """From every element, or from one for a splat."""
        scalars = [each.bits if isinstance(each, FloatAttr) else each.value for each in elements]
        return DenseElementsAttr.from_scalars(type, scalars)

    @property
    def is_splat(self) -> bool:
        return len(self.data) == element_bytes(self.type.element)

    @property
    def splat(self) -> IntegerAttr | FloatAttr | None:
        """The one value of a splat of integers or floats."""
        is_scalar = not isinstance(self.type.element, ComplexType)
        return self.element(0) if self.is_splat and is_scalar else None

    def scalars(self) -> list[int]:
        """What is stored, as `from_scalars` takes it."""
        scalar = scalar_of(self.type.element)
        size, data = element_bytes(scalar), self.data
        raw = [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]
        return raw if isinstance(scalar, FloatType) else [wrap_integer(n, scalar) for n in raw]

    def element(self, index: int) -> IntegerAttr | FloatAttr:
        """The integer or float at a row-major index."""
        scalar = scalar_of(self.type.element)
        size = element_bytes(scalar)
        at = 0 if self.is_splat else index * size
        raw = int.from_bytes(self.data[at : at + size], "little")
        return FloatAttr(raw, scalar) if isinstance(scalar, FloatType) else IntegerAttr(raw, scalar)

    def values(self) -> list[int] | list[float]:
        """Every element as a number. This expands a splat, so mind `type.count`."""
        scalar = scalar_of(self.type.element)
        stored = self.scalars() * (self.type.count if self.is_splat else 1)
        if isinstance(scalar, FloatType):
            return [floats.decode(bits, scalar) for bits in stored]
        return stored

    def reshaped(self, type: ShapedType) -> DenseElementsAttr:
        return DenseElementsAttr(type, self.data)

    def spell(self, speller: Speller) -> str:
        return f"dense<{self.spell_data()}> : {speller(self.type)}"

    def spell_data(self) -> str:
        if not self.is_splat and self.type.count > _MOST_ELEMENTS_IN_DECIMAL:
            return f'"0x{self.data.hex().upper()}"'
        scalar = scalar_of(self.type.element)
        items = [spell_scalar(each, scalar) for each in self.scalars()]
        if isinstance(self.type.element, ComplexType):
            items = [f"({re},{im})" for re, im in zip(items[::2], items[1::2], strict=True)]
        return items[0] if self.is_splat else nest(items, self.type.shape)


def scalar_of(element: Type) -> Scalar:
    scalar = element.element if isinstance(element, ComplexType) else element
    assert isinstance(scalar, Scalar)
    return scalar


def element_bytes(element: Type) -> int:
    size = max(math.ceil(scalar_of(element).width / 8), 1)
    return 2 * size if isinstance(element, ComplexType) else size


def nest(items: list[str], shape: Sequence[int]) -> str:
    """Row-major items in the brackets of `shape`."""
    if not items:
        return ""
    for size in reversed(shape):
        items = [f"[{', '.join(items[at : at + size])}]" for at in range(0, len(items), size)]
    return items[0]
