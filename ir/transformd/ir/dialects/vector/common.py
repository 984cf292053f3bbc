"""Vector shapes, and the kinds, constraints and bases that the dialect's ops share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple, Self

from transformd.ir.core import (
    I1,
    UNKNOWN,
    Attribute,
    FloatType,
    IndexType,
    IntegerType,
    InvalidIR,
    Location,
    Operation,
    Type,
    Value,
    VectorType,
    element_of,
)
from transformd.ir.define import Op
from transformd.ir.define.constraints import Bool, Vector
from transformd.ir.define.kinds import dialect_enum
from transformd.ir.text import Draft, Parser

POISON_INDEX = -1
"""As a position or in a shuffle's mask, selects poison."""


class Extent(NamedTuple):
    """One dimension of a vector. A scalable one has `size * vscale` elements."""

    size: int
    scalable: bool = False

    def __str__(self) -> str:
        return f"[{self.size}]" if self.scalable else str(self.size)


@lru_cache(maxsize=1024)
def extents_of(type: Type) -> tuple[Extent, ...]:
    """A scalar has none."""
    return tuple(map(Extent, type.shape, type.scalable)) if isinstance(type, VectorType) else ()


def vector_of(extents: Iterable[Extent], element: Type) -> VectorType:
    return _vector_of(tuple(extents), element)


@lru_cache(maxsize=1024)
def _vector_of(extents: tuple[Extent, ...], element: Type) -> VectorType:
    return VectorType(tuple(e.size for e in extents), element, tuple(e.scalable for e in extents))


def part_of(extents: Sequence[Extent], element: Type) -> Type:
    """A vector, or a scalar where no dimension is left."""
    return vector_of(extents, element) if extents else element


def mask_like(type: VectorType) -> VectorType:
    return type.with_element(I1)


Lanes = Vector.where(Vector.description, lambda type: type.rank > 0)
"""A vector of rank 1 or more."""
FixedVector = Vector.where(
    "fixed-length vector of any type values", lambda type: not type.is_scalable
)
Mask1 = Lanes.of(Bool)

_INTEGERS, _FLOATS = (IntegerType, IndexType), (FloatType,)
_COMBINES: dict[str, tuple[type[Type], ...]] = {
    **dict.fromkeys(("add", "mul"), _INTEGERS + _FLOATS),
    **dict.fromkeys(("minui", "minsi", "maxui", "maxsi", "and", "or", "xor"), _INTEGERS),
    **dict.fromkeys(("minnumf", "maxnumf", "minimumf", "maximumf"), _FLOATS),
}
CombiningKind = dialect_enum(
    "vector.kind", "Kind of combining function for contractions and reductions", list(_COMBINES)
)


def supports(kind: str, element: Type) -> bool:
    return isinstance(element, _COMBINES[kind])


def verify_element(op: Operation, which: str, given: Type) -> None:
    if element_of(given) is not element_of(op.results[0].type):
        raise op.error(f"failed to verify that {which} and result have same element type")


def verify_same(op: Operation, names: str, *values: Value) -> None:
    if any(value.type is not values[0].type for value in values):
        raise op.error(f"failed to verify that all of {{{names}}} have same type")


class Inferring(Op):
    """An op that works out the fields which `build` is not given, such as its result's type."""

    @classmethod
    def implied(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    @classmethod
    def build(
        cls, location: Location = UNKNOWN, extra: dict[str, Attribute] | None = None, **given: Any
    ) -> Self:
        # `extra` is how `Rewriter.update` keeps attributes, and it gives every other field.
        return super().build(location, extra, **(given if extra else cls.implied(given) | given))


class Maskable(Op):
    """May stand in a `vector.mask`."""

    takes_passthru: ClassVar[bool] = False

    @property
    def mask_type(self) -> VectorType:
        """The type of the mask that fits this op."""
        raise NotImplementedError

    @property
    def is_masked(self) -> bool:
        return self.parent is not None and self.parent.name == "vector.mask"


def refusal(p: Parser, draft: Draft, kind: type[Op], problem: str) -> InvalidIR:
    return p.error(f"custom op '{kind.name}' {problem}", draft.location.index)
