"""Comparisons, and the choice that they feed."""

from __future__ import annotations

from transformd.ir.core import I1
from transformd.ir.define import attribute, by_signature, operand, result_of
from transformd.ir.define.constraints import AnyType, BoolLike, FloatLike, IntegerLike
from transformd.ir.dialects.arith.arithmetic import FASTMATH, ElementwiseOp
from transformd.ir.dialects.arith.kinds import (
    NO_FLAGS,
    FastMath,
    FloatPredicate,
    IntegerPredicate,
    bools_like,
    shape_of,
)
from transformd.ir.text import Draft, Parser, Printer


class Comparison(ElementwiseOp):
    def verify_types(self) -> None:
        lhs, rhs = self.operand_types
        if lhs is not rhs:
            raise self.error("requires all operands to have the same type")
        if self.results[0].type is not bools_like(lhs):
            raise self.error(
                "failed to verify that result type has i1 element type and same shape as operands"
            )


class CmpI(Comparison, name="arith.cmpi"):
    """Compares integers."""

    predicate = attribute(IntegerPredicate)
    lhs = operand(IntegerLike)
    rhs = operand(IntegerLike, like="lhs")
    result = result_of(BoolLike, like=("lhs", bools_like))
    syntax = "predicate ',' lhs ',' rhs attributes ':' type(lhs)"


class CmpF(Comparison, name="arith.cmpf"):
    """Compares floats. A NaN fails the `o` predicates and passes the `u` ones."""

    predicate = attribute(FloatPredicate)
    lhs = operand(FloatLike)
    rhs = operand(FloatLike, like="lhs")
    fastmath = attribute(FastMath, default=NO_FLAGS)
    result = result_of(BoolLike, like=("lhs", bools_like))
    syntax = f"predicate ',' lhs ',' rhs {FASTMATH} attributes ':' type(lhs)"


class Select(ElementwiseOp, name="arith.select"):
    """Chooses between two values, whole or an element at a time."""

    condition = operand(BoolLike)
    true_value = operand(AnyType)
    false_value = operand(AnyType, like="true_value")
    result = result_of(AnyType, like="true_value")
    syntax = "condition ',' true_value ',' false_value attributes ':' <types>"

    @classmethod
    def parse_types(cls, p: Parser, draft: Draft) -> None:
        first = p.type()
        condition, chosen = (first, p.type()) if p.accept(",") else (I1, first)
        draft.types["condition"], draft.types["true_value"] = [condition], [chosen]

    def print_types(self, p: Printer) -> str:
        mask = self.condition.type
        return f" {'' if mask is I1 else p(mask) + ', '}{p(self.result.type)}"

    def verify_types(self) -> None:
        mask, type = self.condition.type, self.result.type
        if self.true_value.type is not type or self.false_value.type is not type:
            raise self.error(
                "failed to verify that all of {true_value, false_value, result} have same type"
            )
        if mask is not I1 and shape_of(mask) != shape_of(type):
            raise self.error("failed to verify that condition is signless i1 or has matching shape")

    @by_signature
    def verify(self) -> None:
        mask, wanted = self.condition.type, bools_like(self.result.type)
        if mask not in (I1, wanted):
            raise self.error(
                "expected condition type to have the same shape as the result type, "
                f"expected '{wanted}', but got '{mask}'"
            )
