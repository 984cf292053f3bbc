"""Shaped constants. A splat is never expanded, and other data stays bytes until it is read."""

from __future__ import annotations

import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, ClassVar

from transformd.ir.core import floats
from transformd.ir.core.attributes import (
    Attribute,
    FloatAttr,
    IntegerAttr,
    quote,
    spell_name,
    spell_scalar,
    wrap_integer,
)
from transformd.ir.core.memo import cached_property
from transformd.ir.core.speller import Speller
from transformd.ir.core.types import (
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    ShapedType,
    Type,
)

Scalar = IntegerType | IndexType | FloatType

_UNSIGNED_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}
_BITS_TO_DIGITS, _DIGITS_TO_BITS = bytes.maketrans(b"\0\1", b"01"), bytes.maketrans(b"01", b"\0\1")


class ElementsAttr(Attribute):
    type: ShapedType
    keyword: ClassVar[str] = "dense"

    @property
    def is_splat(self) -> bool:
        return False

    def is_elided(self, most: int) -> bool:
        return not self.is_splat and self.type.count > most

    def spell_data(self, speller: Speller) -> str:
        """What stands between the angle brackets."""
        raise NotImplementedError

    def spell(self, speller: Speller) -> str:
        if speller.most_elements is not None and self.is_elided(speller.most_elements):
            return f"dense_resource<__elided__> : {speller(self.type)}"
        return f"{self.keyword}<{self.spell_data(speller)}> : {speller(self.type)}"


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
            data = first
        return type, data

    @staticmethod
    def from_scalars(type: ShapedType, scalars: Sequence[int]) -> DenseElementsAttr:
        """From integers, or the bits of floats: those of every element, or of one for a splat."""
        scalar = scalar_of(type.element)
        size, mask = element_bytes(scalar), (1 << scalar.width) - 1
        if code := _UNSIGNED_CODES.get(size):
            return DenseElementsAttr(type, array(code, map(mask.__and__, scalars)).tobytes())
        data = b"".join([(each & mask).to_bytes(size, "little") for each in scalars])
        return DenseElementsAttr(type, data)

    @staticmethod
    def of(type: ShapedType, elements: Sequence[IntegerAttr | FloatAttr]) -> DenseElementsAttr:
        """From every element, or from one for a splat."""
        scalars = [each.bits if isinstance(each, FloatAttr) else each.value for each in elements]
        return DenseElementsAttr.from_scalars(type, scalars)

    @cached_property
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
        raw = (
            memoryview(data).cast(_UNSIGNED_CODES[size])  # type: ignore[call-overload]
            if size in _UNSIGNED_CODES
            else [
                int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)
            ]
        )
        if isinstance(scalar, FloatType):
            return list(map(((1 << scalar.width) - 1).__and__, raw))
        return [wrap_integer(each, scalar) for each in raw]

    def element(self, index: int) -> IntegerAttr | FloatAttr:
        """The integer or float at a row-major index."""
        scalar = scalar_of(self.type.element)
        size = element_bytes(scalar)
        at = 0 if self.is_splat else index * size
        raw = int.from_bytes(self.data[at : at + size], "little") & (1 << scalar.width) - 1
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

    def spell_data(self, speller: Speller) -> str:
        most = speller.most_in_decimal
        if most is None or self.is_splat or self.type.count <= most:
            return self.spell_decimal()
        data = pack_bits(self.data) if is_bit_packed(self.type.element) else self.data
        return f'"0x{data.hex().upper()}"'

    def spell_decimal(self) -> str:
        scalar = scalar_of(self.type.element)
        items = [spell_scalar(each, scalar) for each in self.scalars()]
        if isinstance(self.type.element, ComplexType):
            items = [f"({re},{im})" for re, im in zip(items[::2], items[1::2], strict=True)]
        return items[0] if self.is_splat else nest(items, self.type.shape)


class DenseStringsAttr(ElementsAttr):
    """A constant whose elements are not numbers. A splat holds one string."""

    strings: tuple[str, ...]

    @classmethod
    def _canonical(cls, *fields: Any) -> tuple[Any, ...]:
        type, strings = fields
        return type, strings[:1] if len(set(strings)) == 1 else strings

    @property
    def is_splat(self) -> bool:
        return len(self.strings) == 1

    def spell_data(self, speller: Speller) -> str:
        items = list(map(quote, self.strings))
        return items[0] if self.is_splat else nest(items, self.type.shape)


class SparseElementsAttr(ElementsAttr):
    """Zero everywhere but at the rows of `indices`, which hold `values`."""

    indices: DenseElementsAttr
    values: ElementsAttr
    keyword: ClassVar[str] = "sparse"

    def is_elided(self, most: int) -> bool:
        return self.indices.is_elided(most) or self.values.is_elided(most)

    def spell_data(self, speller: Speller) -> str:
        if not self.indices.type.count:
            return ""
        return f"{self.indices.spell_decimal()}, {self.values.spell_data(speller)}"


@dataclass(eq=False)
class Resource:
    """A named blob. Its data comes at the end of the file, or never, if it was elided."""

    name: str
    alignment: int = 0
    data: bytes | None = None


class DenseResourceAttr(ElementsAttr):
    resource: Resource
    keyword: ClassVar[str] = "dense_resource"

    def dense(self) -> DenseElementsAttr | None:
        """The same numbers, if the file held data that fits the type."""
        type, data = self.type, self.resource.data
        if data is None or not type.is_static or not isinstance(type.element, Scalar | ComplexType):
            return None
        fits = len(data) == type.count * element_bytes(type.element)
        return DenseElementsAttr(type, data) if fits else None

    def is_elided(self, most: int) -> bool:
        return False

    def spell_data(self, speller: Speller) -> str:
        return spell_name(speller.resource_name(self.resource))


def is_bit_packed(element: Type) -> bool:
    """Whether hex text holds eight elements a byte."""
    return isinstance(element, IntegerType) and element.width == 1


def pack_bits(flags: bytes) -> bytes:
    number = int(flags.translate(_BITS_TO_DIGITS)[::-1], 2)
    return number.to_bytes((len(flags) + 7) // 8, "little")


def unpack_bits(data: bytes, count: int) -> bytes:
    digits = f"{int.from_bytes(data, 'little'):0{count}b}"
    return digits[::-1][:count].encode().translate(_DIGITS_TO_BITS)


def scalar_of(element: Type) -> Scalar:
    scalar = element.element if isinstance(element, ComplexType) else element
    assert isinstance(scalar, Scalar)
    return scalar


@lru_cache(maxsize=256)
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
