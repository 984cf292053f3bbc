"""The tables of folds and canonicalization patterns, and building an op folded."""

from __future__ import annotations

from typing import Any

from transformd.ir.core import (
    ArrayAttr,
    Attribute,
    ComplexType,
    IntegerType,
    Location,
    Operation,
    Type,
    Value,
)
from transformd.ir.define import Op, registry
from transformd.ir.dialects import arith, ub
from transformd.ir.rewrite import Folder, Rewriter, RuleTable


def load_rules(dialect: str) -> None:
    registry.load_part(dialect, "rules")


def _materialize(folded: Operation, value: Attribute, type: Type) -> Operation | None:
    build = registry.find_materializer(folded.dialect) or arith_constant
    return build(value, type, folded.location)


def arith_constant(value: Attribute, type: Type, location: Location) -> Operation | None:
    """The constant of a dialect that has none of its own: a number, or poison."""
    name = "arith.constant"
    if value is ub.POISON:
        name = "ub.poison"
    elif isinstance(value, ArrayAttr) and isinstance(type, ComplexType):
        name = "complex.constant"
    elif (
        not arith.Typed.accepts(value)
        or arith.Typed.decode(value).type is not type
        or (isinstance(type, IntegerType) and type.signedness)
    ):
        return None
    kind = registry.find_op(name)
    assert kind
    return kind((), (type,), {"value": value}, (), (), location)


folds = RuleTable(load=load_rules)


folder = Folder(folds, _materialize)


def create_folded(rewriter: Rewriter, op_kind: type[Op], /, **fields: Any) -> Value:
    """The result of a new one-result op, which is not inserted if it folds away."""
    return folder.insert_folded(rewriter, op_kind.build(rewriter.location, **fields))[0]


patterns = RuleTable(load=load_rules)
