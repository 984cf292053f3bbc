"""The tables of folds and canonicalization patterns, and building an op folded."""

from __future__ import annotations

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from transformd.ir.core import (
    I1,
    INDEX,
    ArrayAttr,
    Attribute,
    ComplexType,
    IntegerType,
    Operation,
    Type,
    Value,
)
from transformd.ir.define import Op, registry
from transformd.ir.dialects import arith, ub
from transformd.ir.rewrite import Folder, Rewriter, RuleTable


def load_rules(dialect: str) -> None:
    module = f"transformd.interpreter.canonical.{dialect}"
    if dialect in registry.dialects and find_spec(module):
        import_module(module)


def _materialize(folded: Operation, value: Attribute, type: Type) -> Operation | None:
    name: str | None = "arith.constant"
    if value is ub.POISON:
        name = "ub.poison"
    elif isinstance(value, ArrayAttr) and isinstance(type, ComplexType):
        name = "complex.constant"
    elif not arith.Typed.accepts(value) or arith.Typed.decode(value).type is not type:
        return None
    elif folded.dialect == "index":
        name = {INDEX: "index.constant", I1: "index.bool.constant"}.get(type)
    elif isinstance(type, IntegerType) and type.signedness:
        return None
    kind = registry.find_op(name) if name else None
    return kind.build(folded.location, {"value": value}, result=type) if kind else None


folds = RuleTable(load=load_rules)


folder = Folder(folds, _materialize)


def create_folded(rewriter: Rewriter, kind: type[Op], /, **fields: Any) -> Value:
    """The result of a new one-result op, which is not inserted if it folds away."""
    return folder.insert_folded(rewriter, kind.build(rewriter.location, **fields))[0]


patterns = RuleTable(load=load_rules)
