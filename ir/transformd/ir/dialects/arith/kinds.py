"""The attributes and type constraints of arith, which other dialects borrow."""

from __future__ import annotations

from typing import Any

from transformd.ir.core import (
    I1,
    I32,
    I64,
    ElementsAttr,
    FloatAttr,
    IntegerAttr,
    ShapedType,
    Type,
    with_element,
)
from transformd.ir.define.constraints import SignlessInteger, elementwise
from transformd.ir.define.kinds import Kind, dialect_flags, integer_enum

NO_FLAGS = frozenset[str]()

FastMath = dialect_flags(
    "arith.fastmath",
    "Floating point fast math flags",
    ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"),
    ",",
    every="fast",
)
Overflow = dialect_flags("arith.overflow", "Integer overflow arith flags", ("nsw", "nuw"), ", ")
RoundingMode = integer_enum(
    ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"), I32
)

INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
_ATOMIC_KINDS = (
    "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori"
)
IntegerPredicate = integer_enum(INTEGER_PREDICATES, I64)
FloatPredicate = integer_enum(_FLOAT_PREDICATES.split(), I64)
AtomicKind = integer_enum(_ATOMIC_KINDS.split(), I64)

Typed: Kind[Any] = Kind(
    "TypedAttr instance", lambda found: isinstance(found, IntegerAttr | FloatAttr | ElementsAttr)
)

FixedWidthIntegerLike = elementwise(SignlessInteger, "signless-fixed-width-integer-like")


def shape_of(type: Type) -> tuple[int, ...] | None:
    return type.shape if isinstance(type, ShapedType) else None


def bools_like(type: Type) -> Type:
    return with_element(type, I1)
