"""The builtin attributes, apart from affine maps and shaped constants. All are interned."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, ClassVar

from transformd.ir.core import floats
from transformd.ir.core.interned import Interned
from transformd.ir.core.memo import cached_property
from transformd.ir.core.source import Position
from transformd.ir.core.speller import Speller, spell_pieces
from transformd.ir.core.types import DYNAMIC, F64, I1, I64, FloatType, IndexType, IntegerType, Type
from transformd.ir.core.uniquer import intern

_BARE_NAME = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII)
_NEEDS_ESCAPE = re.compile(r"[^ !#-\[\]-~]+")
_ESCAPES = {byte: f"\\{byte:02X}" for byte in range(256)} | {ord("\\"): "\\\\"}


class Attribute(Interned):
    repeats_type: ClassVar[bool] = False
    """Whether its text may end in `: type`, though the rest says as much."""

    def spell_bare(self, speller: Speller) -> str:
        """The text where a default type may be left out, as inside an array."""
        return speller(self)

    @property
    def is_identity_layout(self) -> bool:
        return False

    @property
    def is_data_layout(self) -> bool:
        return False

    @property
    def is_default_memory_space(self) -> bool:
        return False


class UnitAttr(Attribute):
    def spell(self, speller: Speller) -> str:
        return "unit"


class IntegerAttr(Attribute):
    """`value` wraps to the type's width. It is signed, except for unsigned types and i1."""

    value: int
    type: IntegerType | IndexType = I64

    @classmethod
    def _canonical(cls, *fields: Any) -> tuple[Any, ...]:
        return wrap_integer(int(fields[0]), fields[1]), fields[1]

    @cached_property
    def signed(self) -> int:
        return as_signed(self.value, self.type.width)

    @property
    def unsigned(self) -> int:
        return self.value & ((1 << self.type.width) - 1)

    @property
    def is_default_memory_space(self) -> bool:
        return self.value == 0

    def spell(self, speller: Speller) -> str:
        if self.type is I1:
            return "true" if self.value else "false"
        return f"{self.value} : {self.type}"

    def spell_bare(self, speller: Speller) -> str:
        return str(self.value) if self.type is I64 else self.text


class FloatAttr(Attribute):
    """Holds bits, so that -0.0 differs from 0.0 and a NaN equals itself. Build one with `of`."""

    bits: int
    type: FloatType

    @staticmethod
    def of(value: float, type: FloatType) -> FloatAttr:
        return FloatAttr(floats.encode(float(value), type), type)

    @cached_property
    def value(self) -> float:
        return floats.decode(self.bits, self.type)

    def spell(self, speller: Speller) -> str:
        return f"{floats.spell(self.bits, self.type)} : {self.type}"

    def spell_bare(self, speller: Speller) -> str:
        number = floats.spell(self.bits, self.type)
        return number if self.type is F64 and not number.startswith("0x") else self.text


class StringAttr(Attribute):
    """MLIR strings are bytes: those that are not UTF-8 are held as surrogate escapes."""

    value: str
    type: Type | None = None

    def spell(self, speller: Speller) -> str:
        return quote(self.value) + (f" : {speller(self.type)}" if self.type else "")


class TypeAttr(Attribute):
    value: Type

    def spell(self, speller: Speller) -> str:
        return speller(self.value)


class SymbolRefAttr(Attribute):
    root: str
    nested: tuple[str, ...] = ()

    def spell(self, speller: Speller) -> str:
        return "::".join([f"@{spell_name(name)}" for name in (self.root, *self.nested)])


class ArrayAttr(Attribute):
    elements: tuple[Attribute, ...]

    def spell(self, speller: Speller) -> str:
        return f"[{', '.join([each.spell_bare(speller) for each in self.elements])}]"


class DictionaryAttr(Attribute):
    """`entries` are sorted by name. Build one with `of`."""

    entries: tuple[tuple[str, Attribute], ...]

    @staticmethod
    def of(mapping: Mapping[str, Attribute]) -> DictionaryAttr:
        return DictionaryAttr(tuple(sorted(mapping.items())))

    @cached_property
    def mapping(self) -> Mapping[str, Attribute]:
        return dict(self.entries)

    def spell(self, speller: Speller) -> str:
        return spell_entries(self.entries, speller)


class DenseArrayAttr(Attribute):
    """`array<i64: 1, 2>`. For a float element type, `values` holds bits."""

    element: IntegerType | FloatType
    values: tuple[int, ...]

    @cached_property
    def dynamic_places(self) -> tuple[int, ...]:
        if DYNAMIC not in self.values:
            return ()
        return tuple([at for at, value in enumerate(self.values) if value == DYNAMIC])

    def spell(self, speller: Speller) -> str:
        items = ", ".join([spell_scalar(value, self.element) for value in self.values])
        return f"array<{self.element}{': ' if items else ''}{items}>"


@lru_cache(maxsize=4096)
def dense_array_of(element: IntegerType, values: tuple[int, ...]) -> DenseArrayAttr:
    """A quicker constructor, for the index lists and segment sizes that most ops have."""
    # Unrolled code makes one for each element: this cache stands in for that of `__new__`.
    found: DenseArrayAttr = intern(DenseArrayAttr, (element, tuple(map(int, values))))
    return found


class StridedLayoutAttr(Attribute):
    strides: tuple[int, ...]
    offset: int = 0

    def spell(self, speller: Speller) -> str:
        *strides, offset = ("?" if n == DYNAMIC else str(n) for n in (*self.strides, self.offset))
        return f"strided<[{', '.join(strides)}]{f', offset: {offset}' if self.offset else ''}>"


class EnumAttr(Attribute):
    """A dialect's enum, such as `#arith.fastmath<nnan,ninf>`; `case` is the text inside."""

    mnemonic: str
    case: str

    def spell(self, speller: Speller) -> str:
        return f"#{self.mnemonic}<{self.case}>"


class OpaqueAttr(Attribute):
    """An attribute of a dialect that is not built, kept as written.

    `spelling` stops at the first alias in it; `rest` holds each alias's value and the text after.
    """

    spelling: str
    type: Type | None = None
    rest: tuple[str | Interned, ...] = ()

    @property
    def alias_prefix(self) -> str | None:
        return "sparse" if self.spelling.startswith("#sparse_tensor.encoding<") else None

    def spell(self, speller: Speller) -> str:
        text = self.spelling + spell_pieces(self.rest, speller)
        return f"{text} : {speller(self.type)}" if self.type else text


class DistinctAttr(Attribute):
    """Equal only to itself: `number` tells it from the others of `scope`, which is its file."""

    scope: object
    number: int
    referenced: Attribute

    @property
    def alias_prefix(self) -> str | None:
        return None if self.referenced is UNIT else "distinct"

    def spell(self, speller: Speller) -> str:
        number = speller.distinct_number(self, self.number)
        return f"distinct[{number}]<{'' if self.referenced is UNIT else speller(self.referenced)}>"


class LocationAttr(Attribute):
    """What `loc(...)` holds."""

    @property
    def alias_prefix(self) -> str:
        return "loc"

    @cached_property
    def position(self) -> Position | None:
        """The first file position that this names."""
        return None

    @property
    def callers(self) -> list[LocationAttr]:
        """Innermost first."""
        return []


def as_signed(value: int, width: int) -> int:
    if value.bit_length() < width:
        return value
    half = 1 << width >> 1
    return (value + half) % (1 << width) - half


def wrap_integer(value: int, type: IntegerType | IndexType) -> int:
    if type is I1 or (isinstance(type, IntegerType) and type.signedness == "u"):
        return value & ((1 << type.width) - 1)
    return as_signed(value, type.width)


def quote(text: str) -> str:
    return f'"{_NEEDS_ESCAPE.sub(_escape, text)}"'


def _escape(match: re.Match[str]) -> str:
    return match[0].encode(errors="surrogateescape").decode("latin-1").translate(_ESCAPES)


def spell_name(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) else quote(name)


def spell_scalar(value: int, type: Type) -> str:
    """An element of a dense constant: an integer, or the bits of a float."""
    if isinstance(type, FloatType):
        return floats.spell(value, type)
    if isinstance(type, IntegerType) and type.width == 1:
        return "true" if value else "false"
    return str(value)


def spell_entries(entries: Iterable[tuple[str, Attribute]], speller: Speller) -> str:
    items = [
        spell_name(name) if value is UNIT else f"{spell_name(name)} = {speller(value)}"
        for name, value in entries
    ]
    return f"{{{', '.join(items)}}}"


UNIT = UnitAttr()
TRUE = IntegerAttr(1, I1)
FALSE = IntegerAttr(0, I1)
