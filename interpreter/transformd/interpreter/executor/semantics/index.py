"""The index dialect, on a 64-bit target."""

from __future__ import annotations

from typing import TYPE_CHECKING

from transformd.interpreter.executor.constants import constant
from transformd.interpreter.executor.meter import SCALAR_OP
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.semantics import arith
from transformd.ir.core import INDEX, Operation
from transformd.ir.dialects import index

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

# Each is the arith op of the same name less its last letter.
_BINARY = {f"index.{name[:-1]}": name for name in arith.INTEGER}
_CASTS = {"index.casts": "index_cast", "index.castu": "index_castui"}


@rule(*_BINARY, cost=SCALAR_OP, pointwise=True)
def binary(op: Operation, machine: Machine) -> Run:
    return arith.binary(machine, _BINARY[op.name], INDEX)


@rule(*_CASTS, pointwise=True)
def cast(op: Operation, machine: Machine) -> Run:
    return arith.cast(machine, _CASTS[op.name], op.operands[0].type, op.results[0].type)


@rule(index.Cmp, pointwise=True)
def compare(op: index.Cmp, machine: Machine) -> Run:
    return arith.compare_integers(op, machine, op.pred)


@rule(index.Constant, index.BoolConstant, index.SizeOf, cost=100, pointwise=True)
def constant_op(op: Operation, machine: Machine) -> Run:
    value = 64 if isinstance(op, index.SizeOf) else constant(machine, op.attributes["value"])
    return lambda: value
