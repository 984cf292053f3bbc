"""Builds single arith ops as they are given, on scalars or vectors, with nothing folded."""

from __future__ import annotations

from transformd.ir.core import Value
from transformd.ir.define import Op
from transformd.ir.dialects import arith
from transformd.ir.rewrite import Builder


def binary(builder: Builder, kind: type[Op], lhs: Value, rhs: Value, **fields: object) -> Value:
    return builder.create(kind, lhs=lhs, rhs=rhs, **fields).results[0]


def select(builder: Builder, condition: Value, yes: Value, no: Value) -> Value:
    return builder.create(arith.Select, condition=condition, true_value=yes, false_value=no).result
