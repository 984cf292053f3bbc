"""The integer and boolean ops of the smt dialect, which `transform.smt.constrain_params` holds."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.ir.core import I64, IntegerAttr, IntegerType, Speller, Type, Unsupported
from transformd.ir.core.traits import Pure, Terminator
from transformd.ir.define import (
    Op,
    attribute,
    operand,
    operands_of,
    optional_attribute,
    registry,
    result_of,
)
from transformd.ir.define.constraints import AnyType, exactly, instance_of
from transformd.ir.define.kinds import Boolean, String, attribute_of, integer_enum
from transformd.ir.text import Draft, Parser, Printer


class Sort(Type):
    name: str

    def spell(self, speller: Speller) -> str:
        return f"!smt.{self.name}"


INT, BOOL = Sort("int"), Sort("bool")
Int, Bool, AnySort = (
    exactly(INT, "!smt.int"),
    exactly(BOOL, "!smt.bool"),
    instance_of(Sort, "any SMT value type"),
)


def _needs_solver(p: Parser) -> Type:
    raise Unsupported("only !smt.int and !smt.bool are supported", p.location(p.at - 1))


registry.type_parser("smt.int")(lambda p: INT)
registry.type_parser("smt.bool")(lambda p: BOOL)
for _name in ("array", "bv", "func", "sort"):
    registry.type_parser(f"smt.{_name}")(_needs_solver)


class IntConstant(Op, name="smt.int.constant", traits=(Pure,)):
    """An integer of any size."""

    value = attribute(attribute_of(IntegerAttr, "arbitrary integer attribute"))
    result = result_of(Int)
    syntax = "<number value> attributes"

    @classmethod
    def parse_number(cls, p: Parser, draft: Draft) -> None:
        number = p.unbounded_integer()
        draft.attributes["value"] = IntegerAttr(
            number, IntegerType(number.bit_length() // 4 * 4 + 4, "u")
        )

    def print_number(self, p: Printer) -> str:
        return f" {self.value.signed}"

    def result_names(self) -> Sequence[str]:
        return (f"c{self.value.signed}",)


class Constant(Op, name="smt.constant", traits=(Pure,)):
    """True or false."""

    value = attribute(Boolean)
    result = result_of(Bool)
    syntax = "value attributes"

    def result_names(self) -> Sequence[str]:
        return (str(self.value).lower(),)


class DeclareFun(Op, name="smt.declare_fun"):
    """An unknown, for a solver to find."""

    prefix = optional_attribute(String, key="namePrefix")
    result = result_of(AnySort)
    syntax = "[prefix] attributes ':' type(result)"

    def result_names(self) -> Sequence[str | None]:
        return (
            self.prefix
            if self.prefix and self.prefix.isascii() and self.prefix.isidentifier()
            else None,
        )


class _Integers(Op, traits=(Pure,)):
    inputs = operands_of(Int)
    result = result_of(Int)
    syntax = "inputs attributes"


class _TwoIntegers(Op, traits=(Pure,)):
    lhs = operand(Int)
    rhs = operand(Int)
    result = result_of(Int)
    syntax = "lhs ',' rhs attributes"


class _Booleans(Op, traits=(Pure,)):
    inputs = operands_of(Bool)
    result = result_of(Bool)
    syntax = "inputs attributes"


class _Comparison(Op, traits=(Pure,)):
    first = operand(AnySort)
    others = operands_of(AnySort, like="first")
    result = result_of(Bool)
    syntax = "first ',' others attributes ':' type(first)"


class IntAdd(_Integers, name="smt.int.add"):
    """The sum."""


class IntMul(_Integers, name="smt.int.mul"):
    """The product."""


class IntSub(_TwoIntegers, name="smt.int.sub"):
    """The difference."""


class IntDiv(_TwoIntegers, name="smt.int.div"):
    """The quotient whose remainder is not negative."""


class IntMod(_TwoIntegers, name="smt.int.mod"):
    """The remainder, which is never negative."""


class IntAbs(Op, name="smt.int.abs", traits=(Pure,)):
    """The magnitude."""

    input = operand(Int)
    result = result_of(Int)
    syntax = "input attributes"


class IntCmp(Op, name="smt.int.cmp", traits=(Pure,)):
    """Orders two integers."""

    pred = attribute(integer_enum(("lt", "le", "gt", "ge"), I64))
    lhs = operand(Int)
    rhs = operand(Int)
    result = result_of(Bool)
    syntax = "pred lhs ',' rhs attributes"


class Eq(_Comparison, name="smt.eq"):
    """Whether all are equal."""


class Distinct(_Comparison, name="smt.distinct"):
    """Whether no two are equal."""


class And(_Booleans, name="smt.and"):
    """Whether all hold."""


class Or(_Booleans, name="smt.or"):
    """Whether any holds."""


class XOr(_Booleans, name="smt.xor"):
    """Whether an odd number hold."""


class Not(Op, name="smt.not", traits=(Pure,)):
    """The negation."""

    input = operand(Bool)
    result = result_of(Bool)
    syntax = "input attributes"


class Implies(Op, name="smt.implies", traits=(Pure,)):
    """Whether the second holds wherever the first does."""

    lhs = operand(Bool)
    rhs = operand(Bool)
    result = result_of(Bool)
    syntax = "lhs ',' rhs attributes"


class Ite(Op, name="smt.ite", traits=(Pure,)):
    """One of two values, by a condition."""

    cond = operand(Bool)
    then_value = operand(AnySort, like="result")
    else_value = operand(AnySort, like="result")
    result = result_of(AnySort)
    syntax = "cond ',' then_value ',' else_value attributes ':' type(result)"


class Assert(Op, name="smt.assert"):
    """Requires a condition to hold."""

    input = operand(Bool)
    syntax = "input attributes"


class Yield(Op, name="smt.yield", traits=(Pure, Terminator)):
    """Ends a region with its values."""

    values = operands_of(AnyType)
    syntax = "[values ':' type(values)] attributes"
