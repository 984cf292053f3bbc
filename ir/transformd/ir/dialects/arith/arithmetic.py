"""The arith ops whose operands and results share one type."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import INDEX, DenseElementsAttr, IntegerAttr, Value, constant_of
from transformd.ir.core.traits import Commutative, Elementwise, Pure
from transformd.ir.define import Op, attribute, flag, operand, result_of
from transformd.ir.define.checks import verify_elementwise
from transformd.ir.define.constraints import BoolLike, FloatLike, IntegerLike
from transformd.ir.dialects.arith.kinds import NO_FLAGS, FastMath, Overflow, bools_like

FASTMATH = "['fastmath' '' ^fastmath]"
"""The clause of a `syntax` that spells the `fastmath` field."""
OVERFLOW = "['overflow' '' ^overflow_flags]"


class ElementwiseOp(Op, traits=(Pure, Elementwise)):
    """Works on scalars, and on vectors and tensors an element at a time."""


class SameTypes(Op):
    """Its operands and results all have one type."""

    def verify_types(self) -> None:
        if len({*self.operand_types, *self.result_types}) > 1:
            raise self.error("requires the same type for all operands and results")


class IntegerBinary(SameTypes, ElementwiseOp):
    lhs = operand(IntegerLike)
    rhs = operand(IntegerLike, like="lhs")
    result = result_of(IntegerLike, like="lhs")
    syntax = "lhs ',' rhs attributes ':' type(lhs)"


class Overflowing(IntegerBinary):
    """Wraps around, unless a flag makes that poison."""

    overflow_flags = attribute(Overflow, default=NO_FLAGS, key="overflowFlags")
    syntax = f"lhs ',' rhs {OVERFLOW} attributes ':' type(lhs)"


class Truncating(IntegerBinary):
    """Drops a remainder, unless `exact` makes that poison."""

    is_exact = flag(key="isExact")
    syntax = "lhs ',' rhs ['exact' ^is_exact] attributes ':' type(lhs)"


class UnsignedDivision(IntegerBinary):
    def is_speculatable(self) -> bool:
        return _known_integer(self.rhs) not in (None, 0)


class SignedDivision(IntegerBinary):
    def is_speculatable(self) -> bool:
        """Dividing the least integer by -1 traps, as dividing by 0 does."""
        return _known_integer(self.rhs) not in (None, 0, -1)


class FloatUnary(SameTypes, ElementwiseOp):
    input = operand(FloatLike)
    fastmath = attribute(FastMath, default=NO_FLAGS)
    result = result_of(FloatLike, like="input")
    syntax = f"input {FASTMATH} attributes ':' type(input)"


class FloatBinary(SameTypes, ElementwiseOp):
    lhs = operand(FloatLike)
    rhs = operand(FloatLike, like="lhs")
    fastmath = attribute(FastMath, default=NO_FLAGS)
    result = result_of(FloatLike, like="lhs")
    syntax = f"lhs ',' rhs {FASTMATH} attributes ':' type(lhs)"


def _known_integer(value: Value) -> int | None:
    found = constant_of(value)
    found = found.splat if isinstance(found, DenseElementsAttr) else found
    return found.signed if isinstance(found, IntegerAttr) else None


class MulI(Overflowing, name="arith.muli", traits=(Commutative,)):
    """Multiplies integers."""

    def result_names(self) -> Sequence[str]:
        if self.result.type is INDEX:
            for factor, other in ((self.lhs, self.rhs), (self.rhs, self.lhs)):
                is_scaled = other.op and other.op.name == "vector.vscale"
                if is_scaled and (count := _known_integer(factor)) is not None:
                    return (f"c{count}_vscale",)
        return ()


class AddI(Overflowing, name="arith.addi", traits=(Commutative,)):
    """Adds integers."""


class SubI(Overflowing, name="arith.subi"):
    """Subtracts integers."""


class ShLI(Overflowing, name="arith.shli"):
    """Shifts left."""


class ShRUI(Truncating, name="arith.shrui"):
    """Shifts right, filling with zeros."""


class ShRSI(Truncating, name="arith.shrsi"):
    """Shifts right, filling with the sign."""


class DivUI(UnsignedDivision, Truncating, name="arith.divui"):
    """Divides unsigned integers, rounding down."""


class DivSI(SignedDivision, Truncating, name="arith.divsi"):
    """Divides signed integers, rounding towards zero."""


class CeilDivUI(UnsignedDivision, name="arith.ceildivui"):
    """Divides unsigned integers, rounding up."""


class CeilDivSI(SignedDivision, name="arith.ceildivsi"):
    """Divides signed integers, rounding up."""


class FloorDivSI(IntegerBinary, name="arith.floordivsi"):
    """Divides signed integers, rounding down."""


class RemUI(IntegerBinary, name="arith.remui"):
    """The remainder of an unsigned division."""


class RemSI(IntegerBinary, name="arith.remsi"):
    """The remainder of a signed division, which has the dividend's sign."""


class AndI(IntegerBinary, name="arith.andi", traits=(Commutative,)):
    """Bitwise and."""


class OrI(IntegerBinary, name="arith.ori", traits=(Commutative,)):
    """Bitwise or."""


class XOrI(IntegerBinary, name="arith.xori", traits=(Commutative,)):
    """Bitwise exclusive or."""


class MaxSI(IntegerBinary, name="arith.maxsi", traits=(Commutative,)):
    """The greater of two signed integers."""


class MaxUI(IntegerBinary, name="arith.maxui", traits=(Commutative,)):
    """The greater of two unsigned integers."""


class MinSI(IntegerBinary, name="arith.minsi", traits=(Commutative,)):
    """The lesser of two signed integers."""


class MinUI(IntegerBinary, name="arith.minui", traits=(Commutative,)):
    """The lesser of two unsigned integers."""


class NegF(FloatUnary, name="arith.negf"):
    """Flips the sign of a float."""


class AddF(FloatBinary, name="arith.addf", traits=(Commutative,)):
    """Adds floats."""


class SubF(FloatBinary, name="arith.subf"):
    """Subtracts floats."""


class MulF(FloatBinary, name="arith.mulf", traits=(Commutative,)):
    """Multiplies floats."""


class DivF(FloatBinary, name="arith.divf"):
    """Divides floats."""


class RemF(FloatBinary, name="arith.remf"):
    """The remainder of a float division, which has the dividend's sign."""


class MaximumF(FloatBinary, name="arith.maximumf", traits=(Commutative,)):
    """The greater float, or NaN if either is."""


class MinimumF(FloatBinary, name="arith.minimumf", traits=(Commutative,)):
    """The lesser float, or NaN if either is."""


class MaxNumF(FloatBinary, name="arith.maxnumf", traits=(Commutative,)):
    """The greater float, ignoring a NaN."""


class MinNumF(FloatBinary, name="arith.minnumf", traits=(Commutative,)):
    """The lesser float, ignoring a NaN."""


class AddUIExtended(ElementwiseOp, name="arith.addui_extended", traits=(Commutative,)):
    """Adds unsigned integers, and gives the carry too."""

    lhs = operand(IntegerLike)
    rhs = operand(IntegerLike, like="lhs")
    sum = result_of(IntegerLike, like="lhs")
    overflow = result_of(BoolLike, like=("lhs", bools_like))
    syntax = "lhs ',' rhs attributes ':' type(lhs) ',' type(overflow)"

    def result_names(self) -> Sequence[str]:
        return ("sum", "overflow")

    def verify_types(self) -> None:
        verify_elementwise(self)


class ExtendedProduct(ElementwiseOp, traits=(Commutative,)):
    lhs = operand(IntegerLike)
    rhs = operand(IntegerLike, like="lhs")
    low = result_of(IntegerLike, like="lhs")
    high = result_of(IntegerLike, like="lhs")
    syntax = "lhs ',' rhs attributes ':' type(lhs)"

    def result_names(self) -> Sequence[str]:
        return ("low", "high")

    def verify_types(self) -> None:
        if len({*self.operand_types, *self.result_types}) > 1:
            raise self.error("failed to verify that all of {lhs, rhs, low, high} have same type")


class MulSIExtended(ExtendedProduct, name="arith.mulsi_extended"):
    """Both halves of the full product of signed integers."""


class MulUIExtended(ExtendedProduct, name="arith.mului_extended"):
    """Both halves of the full product of unsigned integers."""
