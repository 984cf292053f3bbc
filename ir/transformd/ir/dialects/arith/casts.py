"""The arith ops that change an element's type."""

from __future__ import annotations

from typing import Any

from transformd.ir.core import (
    INDEX,
    ContainerType,
    RankedTensorType,
    ShapedType,
    Type,
    compatible_shapes,
    element_of,
)
from transformd.ir.define import attribute, by_signature, operand, optional_attribute, result_of
from transformd.ir.define.constraints import (
    AnyType,
    Float,
    FloatLike,
    IntegerLike,
    MemRef,
    SignlessInteger,
    SignlessIntegerOrIndex,
    elementwise,
)
from transformd.ir.dialects.arith.arithmetic import FASTMATH, OVERFLOW, ElementwiseOp
from transformd.ir.dialects.arith.kinds import (
    NO_FLAGS,
    FastMath,
    FixedWidthIntegerLike,
    Overflow,
    RoundingMode,
)

_TYPES = "attributes ':' type(input) 'to' type(result)"
_SCALED_TYPES = "attributes ':' type(input) ',' type(scale) 'to' type(result)"

_Indices = (IntegerLike | MemRef.of(SignlessIntegerOrIndex)).described(
    "signless-integer-like or memref of signless-integer"
)
_Bits = (elementwise(SignlessInteger | Float, "") | MemRef.of(SignlessInteger | Float)).described(
    "signless-integer-or-float-like or memref of signless-integer or float"
)


class Cast(ElementwiseOp):
    input = operand(AnyType)
    result = result_of(AnyType)
    syntax = f"input {_TYPES}"

    def converts(self, source: Any, target: Any) -> bool:
        """Whether this op can turn one element type into the other."""
        return True

    def verify_types(self) -> None:
        source, target = self.input.type, self.result.type
        if not _may_match(source, target):
            raise self.error("requires the same shape for all operands and results")
        if _tensor_shape(source) != _tensor_shape(target):
            raise self.error(
                "failed to verify that input and output have the same tensor dimensions"
            )

    @by_signature
    def verify(self) -> None:
        source, target = self.input.type, self.result.type
        is_recoded = getattr(source, "encoding", None) is not getattr(target, "encoding", None)
        if is_recoded or not self.converts(element_of(source), element_of(target)):
            raise self.error(
                f"operand type '{source}' and result type '{target}' are cast incompatible"
            )


def _may_match(first: Type, second: Type) -> bool:
    if isinstance(first, ShapedType) and isinstance(second, ShapedType):
        is_alike = any(getattr(first, "scalable", ())) == any(getattr(second, "scalable", ()))
        return is_alike and compatible_shapes(first.shape, second.shape)
    return isinstance(first, ContainerType) == isinstance(second, ContainerType)


def _tensor_shape(type: Type) -> tuple[int, ...]:
    return type.shape if isinstance(type, RankedTensorType) else ()


class Widening(Cast):
    def converts(self, source: Any, target: Any) -> bool:
        return bool(source.width < target.width)


class Narrowing(Cast):
    def converts(self, source: Any, target: Any) -> bool:
        return bool(source.width > target.width)


class IntegerExtension(Widening):
    input = operand(FixedWidthIntegerLike)
    result = result_of(FixedWidthIntegerLike)


class IntegerToFloat(Cast):
    input = operand(FixedWidthIntegerLike)
    result = result_of(FloatLike)


class FloatToInteger(Cast):
    input = operand(FloatLike)
    result = result_of(FixedWidthIntegerLike)


class FloatToFloat(Cast):
    input = operand(FloatLike)
    fastmath = optional_attribute(FastMath)
    result = result_of(FloatLike)


class IndexConversion(Cast):
    input = operand(_Indices)
    result = result_of(_Indices)

    def converts(self, source: Any, target: Any) -> bool:
        return (source is INDEX) != (target is INDEX)


class ExtUI(IntegerExtension, name="arith.extui"):
    """Widens an integer with zeros."""


class ExtSI(IntegerExtension, name="arith.extsi"):
    """Widens an integer with its sign."""


class UIToFP(IntegerToFloat, name="arith.uitofp"):
    """The float nearest to an unsigned integer."""


class SIToFP(IntegerToFloat, name="arith.sitofp"):
    """The float nearest to a signed integer."""


class FPToUI(FloatToInteger, name="arith.fptoui"):
    """Rounds a float towards zero, to an unsigned integer."""


class FPToSI(FloatToInteger, name="arith.fptosi"):
    """Rounds a float towards zero, to a signed integer."""


class IndexCast(IndexConversion, name="arith.index_cast"):
    """Converts to or from an index, extending the sign."""


class IndexCastUI(IndexConversion, name="arith.index_castui"):
    """Converts to or from an index, extending with zeros."""


class TruncI(Narrowing, name="arith.trunci"):
    """Keeps the low bits of an integer."""

    input = operand(FixedWidthIntegerLike)
    overflow_flags = attribute(Overflow, default=NO_FLAGS, key="overflowFlags")
    result = result_of(FixedWidthIntegerLike)
    syntax = f"input {OVERFLOW} {_TYPES}"


class ExtF(Widening, FloatToFloat, name="arith.extf"):
    """Widens a float."""

    syntax = f"input {FASTMATH} {_TYPES}"


class TruncF(Narrowing, FloatToFloat, name="arith.truncf"):
    """Rounds a float to a narrower format."""

    roundingmode = optional_attribute(RoundingMode)
    syntax = f"input [roundingmode] {FASTMATH} {_TYPES}"


class ScalingExtF(Widening, FloatToFloat, name="arith.scaling_extf"):
    """Widens a float and multiplies it by a power of two."""

    scale = operand(FloatLike)
    syntax = f"input ',' scale {FASTMATH} {_SCALED_TYPES}"


class ScalingTruncF(Narrowing, FloatToFloat, name="arith.scaling_truncf"):
    """Divides a float by a power of two and narrows it."""

    scale = operand(FloatLike)
    roundingmode = optional_attribute(RoundingMode)
    syntax = f"input ',' scale [roundingmode] {FASTMATH} {_SCALED_TYPES}"


class Bitcast(Cast, name="arith.bitcast"):
    """The same bits as another type of equal width."""

    input = operand(_Bits)
    result = result_of(_Bits)

    def converts(self, source: Any, target: Any) -> bool:
        return bool(source.width == target.width)
