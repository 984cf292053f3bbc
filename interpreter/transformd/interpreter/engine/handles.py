"""The types of a script's values, and what each lets a handle point at."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Sequence
from typing import Any

from transformd.ir.core import (
    AffineMap,
    Attribute,
    IntegerAttr,
    IntegerType,
    OpaqueType,
    Operation,
    Speller,
    Type,
    TypeAttr,
    Value,
)
from transformd.ir.core.attributes import quote
from transformd.ir.define import registry
from transformd.ir.define.constraints import AnyType, Constraint, exactly, instance_of
from transformd.ir.text import Parser, PrintOptions, print_ir

Entity = Operation | Value | Attribute


class OpHandleType(Type):
    """`op_name` is None for `!transform.any_op`."""

    op_name: str | None = None

    def spell(self, speller: Speller) -> str:
        name = self.op_name
        return "!transform.any_op" if name is None else f"!transform.op<{quote(name)}>"


class CheckedHandleType(OpHandleType):
    """A plugin's op handle. `misfit` says why an op may not be bound to it, if it may not."""

    mnemonic: str = ""
    misfit: Callable[[Operation], str | None] = lambda op: None

    def spell(self, speller: Speller) -> str:
        return f"!{self.mnemonic}"


class ValueHandleType(Type):
    def spell(self, speller: Speller) -> str:
        return "!transform.any_value"


class ParamType(Type):
    """`holds` is an integer type, or the mnemonic of a wider kind of param."""

    holds: IntegerType | str = "any_param"

    def spell(self, speller: Speller) -> str:
        holds = self.holds
        return f"!transform.{holds if isinstance(holds, str) else f'param<{holds}>'}"


ANY_OP = OpHandleType()
_PDL_OPERATION = OpaqueType("!pdl.operation")

OpHandle = AnyType.where(
    "TransformHandleTypeInterface instance",
    lambda type: isinstance(type, OpHandleType) or type is _PDL_OPERATION,
)
ValueHandle = instance_of(ValueHandleType, "TransformValueHandleTypeInterface instance")
Param = instance_of(ParamType, "TransformParamTypeInterface instance")
Handle = (OpHandle | ValueHandle).described("transform operation or value handle")
ParamOrHandle = (Handle | Param).described("any transform handle or parameter")


def handle_to(name: str) -> Constraint[Type]:
    """Only `!transform.op<"name">`."""
    return exactly(OpHandleType(name), f"Transform IR handle to {name} operations")


def same_kind(first: Type, second: Type) -> bool:
    """Whether both are op handles, both value handles or both params."""
    kinds: tuple[Constraint[Type], ...] = (OpHandle, ValueHandle, Param)
    return any(kind.accepts(first) and kind.accepts(second) for kind in kinds)


def wrong_kind(type: Type, payload: Sequence[Any]) -> str | None:
    """What an entry point's argument of `type` is called, if `payload` is not of its kind."""
    kinds: list[tuple[Constraint[Type], builtins.type, str]] = [
        (OpHandle, Operation, "top-level operation handle"),
        (ValueHandle, Value, "the top-level value handle"),
        (Param, Attribute, "top-level parameter"),
    ]
    for kind, entity, name in kinds:
        if kind.accepts(type):
            return None if all(isinstance(each, entity) for each in payload) else name
    return f"an argument of type '{type}', which is not a handle"


def quote_op(op: Operation) -> str:
    """An op as an error message quotes it."""
    text = print_ir(op, PrintOptions(generic=True, local_scope=True)).rstrip()
    return f"\n{text}" if "\n" in text else text


def misfit(type: Type, payload: Sequence[Any]) -> tuple[str, Operation | None] | None:
    """Why `payload` may not be bound to a handle of `type`, and the op to blame."""
    if isinstance(type, OpHandleType) and type.op_name is not None:
        for op in payload:
            if op.name != type.op_name:
                names = f"expected {type.op_name} vs {op.name}"
                return f"incompatible payload operation name {names} -> ", op
    if isinstance(type, CheckedHandleType):
        return next(((reason, op) for op in payload if (reason := type.misfit(op))), None)
    if isinstance(type, ParamType):
        for param in payload:
            if reason := _param_misfit(type.holds, param):
                return reason, None
    return None


def _param_misfit(holds: IntegerType | str, param: object) -> str | None:
    if not isinstance(param, Attribute):  # from a plugin, which mypy may never have seen
        return f"a param holds attributes, such as `IntegerAttr(1)`, and not {param!r}"
    if holds == "affine_map" and not isinstance(param, AffineMap):
        return f"expected affine map attribute, got {param}"
    if holds == "type" and not isinstance(param, TypeAttr):
        return f"expected type attribute, got {param}"
    if isinstance(holds, str):
        return None
    if not isinstance(param, IntegerAttr):
        return f"expected parameter to be an integer attribute, got {param}"
    if param.type is not holds:
        return (
            f"expected the type of the parameter attribute ('{param.type}') to match the "
            f"parameter type ('{holds}')"
        )
    return None


@registry.type_parser("transform.op")
def _parse_op_handle(p: Parser) -> Type:
    p.expect("<")
    name = p.string()
    p.expect(">")
    return OpHandleType(name)


@registry.type_parser("transform.param")
def _parse_param(p: Parser) -> Type:
    p.expect("<")
    at, holds = p.at, p.type()
    if not isinstance(holds, IntegerType) or holds.width > 64:
        raise p.error("only supports integer types with width <=64", at)
    p.expect(">")
    return ParamType(holds)


def _register_plain(type: Type) -> None:
    registry.type_parser(type.text[1:])(lambda p: type)


for _type in (ANY_OP, ValueHandleType(), *map(ParamType, ("any_param", "affine_map", "type"))):
    _register_plain(_type)
