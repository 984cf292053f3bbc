"""The builtin types. All are interned: compare them with `is`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Final, Literal, Self, TypeVar

from transformd.ir.core.interned import Interned
from transformd.ir.core.memo import cached_property
from transformd.ir.core.speller import Speller, spell_pieces

if TYPE_CHECKING:
    from transformd.ir.core.attributes import Attribute

DYNAMIC: Final = -(1 << 63)
"""Stands for `?` in shapes, strides and the static halves of mixed index lists."""

_MOST_MEMBERS_IN_PLACE = 16


class Type(Interned):
    pass


if TYPE_CHECKING:
    import typing_extensions

    T_co = typing_extensions.TypeVar("T_co", bound=Type, covariant=True, default=Type)
else:
    T_co = TypeVar("T_co", covariant=True)


class IntegerType(Type):
    width: int
    signedness: Literal["", "s", "u"] = ""

    def spell(self, speller: Speller) -> str:
        return f"{self.signedness}i{self.width}"


class IndexType(Type):
    @property
    def width(self) -> int:
        return 64

    def spell(self, speller: Speller) -> str:
        return "index"


class FloatType(Type):
    """A binary format. `specials` says which encodings are not finite numbers."""

    name: str
    width: int
    exponent_bits: int
    mantissa_bits: int
    bias: int
    specials: Literal["ieee", "all-ones-nan", "negative-zero-nan", "none"] = "ieee"

    def spell(self, speller: Speller) -> str:
        return self.name


class NoneType(Type):
    def spell(self, speller: Speller) -> str:
        return "none"


class ComplexType(Type):
    element: Type

    def spell(self, speller: Speller) -> str:
        return f"complex<{speller(self.element)}>"


class TupleType(Type):
    members: tuple[Type, ...]

    @property
    def alias_prefix(self) -> str | None:
        return "tuple" if len(self.members) > _MOST_MEMBERS_IN_PLACE else None

    def spell(self, speller: Speller) -> str:
        return f"tuple<{', '.join(map(speller, self.members))}>"


class FunctionType(Type):
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]

    def spell(self, speller: Speller) -> str:
        inputs = ", ".join(map(speller, self.inputs))
        return f"({inputs}) -> {spell_result_types(self.results, speller)}"


class OpaqueType(Type):
    """A type of a dialect that is not built, kept as written. The fields are `OpaqueAttr`'s."""

    spelling: str
    rest: tuple[str | Interned, ...] = ()

    def spell(self, speller: Speller) -> str:
        return self.spelling + spell_pieces(self.rest, speller)


class ContainerType(Type):
    """A tensor, memref or vector, ranked or not."""

    if TYPE_CHECKING:

        @property
        def element(self) -> Type: ...

    def with_element(self, element: Type) -> Self:
        fields = [element if name == "element" else getattr(self, name) for name in self._fields]
        return type(self)(*fields)


class ShapedType(ContainerType):
    """A container with a rank."""

    shape: tuple[int, ...]
    element: Type

    @cached_property
    def rank(self) -> int:
        return len(self.shape)

    @cached_property
    def is_static(self) -> bool:
        return DYNAMIC not in self.shape

    @property
    def count(self) -> int:
        """The number of elements of a static shape."""
        return math.prod(self.shape)

    def with_shape(self, shape: Iterable[int]) -> Self:
        reshaped: Self = _reshaped(self, tuple(shape))
        return reshaped

    def _spell(self, keyword: str, speller: Speller, *extras: str) -> str:
        extents = "".join(["?x" if size == DYNAMIC else f"{size}x" for size in self.shape])
        return f"{keyword}<{extents}{', '.join([speller(self.element), *extras])}>"


@lru_cache(maxsize=4096)
def _reshaped(old: ShapedType, shape: tuple[int, ...]) -> Any:
    return type(old)(shape, *[getattr(old, name) for name in old._fields[1:]])


class RankedTensorType(ShapedType):
    encoding: Attribute | None = None

    def spell(self, speller: Speller) -> str:
        extras = [speller(self.encoding)] if self.encoding else []
        return self._spell("tensor", speller, *extras)


class MemRefType(ShapedType):
    """`layout` is None for the identity, and `memory_space` for the default space."""

    layout: Attribute | None = None
    memory_space: Attribute | None = None

    @classmethod
    def _canonical(cls, *fields: Any) -> tuple[Any, ...]:
        shape, element, layout, space = fields
        layout = None if layout is None or layout.is_identity_layout else layout
        return shape, element, layout, _named_space(space)

    def spell(self, speller: Speller) -> str:
        extras = [each.spell_bare(speller) for each in (self.layout, self.memory_space) if each]
        return self._spell("memref", speller, *extras)


class VectorType(ShapedType):
    """`scalable` has a flag for each dimension; give none for a fixed-size vector."""

    scalable: tuple[bool, ...] = ()

    @classmethod
    def _canonical(cls, *fields: Any) -> tuple[Any, ...]:
        shape, element, scalable = fields
        return shape, element, scalable if any(scalable) else (False,) * len(shape)

    @property
    def is_scalable(self) -> bool:
        return any(self.scalable)

    def spell(self, speller: Speller) -> str:
        pairs = zip(self.shape, self.scalable, strict=True)
        extents = "".join(f"[{size}]x" if scalable else f"{size}x" for size, scalable in pairs)
        return f"vector<{extents}{speller(self.element)}>"


class UnrankedTensorType(ContainerType):
    element: Type

    def spell(self, speller: Speller) -> str:
        return f"tensor<*x{speller(self.element)}>"


class UnrankedMemRefType(ContainerType):
    element: Type
    memory_space: Attribute | None = None

    @classmethod
    def _canonical(cls, *fields: Any) -> tuple[Any, ...]:
        return fields[0], _named_space(fields[1])

    def spell(self, speller: Speller) -> str:
        space = f", {self.memory_space.spell_bare(speller)}" if self.memory_space else ""
        return f"memref<*x{speller(self.element)}{space}>"


def _named_space(space: Attribute | None) -> Attribute | None:
    return None if space is None or space.is_default_memory_space else space


def spell_result_types(types: Sequence[Type], speller: Speller) -> str:
    """What follows `->`: parentheses are dropped where that is unambiguous."""
    if len(types) == 1 and not isinstance(types[0], FunctionType):
        return speller(types[0])
    return f"({', '.join(map(speller, types))})"


def element_of(type: Type) -> Type:
    """A container's element type, or a scalar type itself."""
    return type.element if isinstance(type, ContainerType) else type


def with_element(type: Type, element: Type) -> Type:
    """`element` in the same container as `type`, if that has one."""
    return type.with_element(element) if isinstance(type, ContainerType) else element


def compatible_shapes(first: Sequence[int], second: Sequence[int]) -> bool:
    return len(first) == len(second) and all(
        a == b or DYNAMIC in (a, b) for a, b in zip(first, second, strict=True)
    )


INDEX: IndexType = IndexType()
NONE = NoneType()
I1: IntegerType = IntegerType(1)
I8, I16, I32, I64 = (IntegerType(width) for width in (8, 16, 32, 64))
BF16 = FloatType("bf16", 16, 8, 7, 127)
F16 = FloatType("f16", 16, 5, 10, 15)
F32 = FloatType("f32", 32, 8, 23, 127)
F64 = FloatType("f64", 64, 11, 52, 1023)

FLOAT_TYPES = {
    each.name: each
    for each in (
        BF16,
        F16,
        F32,
        F64,
        FloatType("tf32", 19, 8, 10, 127),
        FloatType("f80", 80, 15, 63, 16383),
        FloatType("f128", 128, 15, 112, 16383),
        FloatType("f8E5M2", 8, 5, 2, 15),
        FloatType("f8E4M3", 8, 4, 3, 7),
        FloatType("f8E3M4", 8, 3, 4, 3),
        FloatType("f8E4M3FN", 8, 4, 3, 7, "all-ones-nan"),
        FloatType("f8E8M0FNU", 8, 8, 0, 127, "all-ones-nan"),
        FloatType("f8E5M2FNUZ", 8, 5, 2, 16, "negative-zero-nan"),
        FloatType("f8E4M3FNUZ", 8, 4, 3, 8, "negative-zero-nan"),
        FloatType("f8E4M3B11FNUZ", 8, 4, 3, 11, "negative-zero-nan"),
        FloatType("f6E2M3FN", 6, 2, 3, 1, "none"),
        FloatType("f6E3M2FN", 6, 3, 2, 3, "none"),
        FloatType("f4E2M1FN", 4, 2, 1, 1, "none"),
    )
}
