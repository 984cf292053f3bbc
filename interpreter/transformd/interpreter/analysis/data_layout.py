"""How much memory a type takes: MLIR's DataLayout, for the built-in types."""

from __future__ import annotations

import math

from transformd.interpreter.analysis import dlti
from transformd.ir.core import (
    INDEX,
    ComplexType,
    FloatType,
    IntegerAttr,
    IntegerType,
    Operation,
    Type,
    TypeAttr,
    VectorType,
)


def size_in_bits(type: Type, at: Operation) -> int | None:
    """`at` says which DLTI attributes apply. None for a type of unknown size."""
    if type is INDEX:
        found = (dlti.follow(scope.attribute, [TypeAttr(INDEX)]) for scope in dlti.scopes(at))
        widths = (each.reached for each in found if each.depth)
        return next((each.value for each in widths if isinstance(each, IntegerAttr)), INDEX.width)
    if isinstance(type, IntegerType | FloatType):
        return type.width
    if isinstance(type, ComplexType | VectorType) and (bits := size_in_bits(type.element, at)):
        size = -(-bits // 8)
        if isinstance(type, ComplexType):
            return _power_of_two(size) * 8 + bits
        *outer, inner = type.shape or (1,)
        return None if type.is_scalable else math.prod(outer) * _power_of_two(inner) * size * 8
    return None


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()
