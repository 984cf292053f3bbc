"""Calls."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from transformd.interpreter.executor.faults import CannotRun
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.values import Datum
from transformd.ir.core import Operation
from transformd.ir.core.attributes import SymbolRefAttr
from transformd.ir.dialects import func

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


def resolve(op: Operation, machine: Machine, name: str | SymbolRefAttr) -> Operation:
    found = machine.symbols.lookup(op, name)
    if found is None:
        raise CannotRun(f"refers to {name}, which is not defined")
    return found


def as_results(values: Sequence[Datum]) -> Datum:
    """A rule returns a lone result bare."""
    return values[0] if len(values) == 1 else values


@rule(func.Call)
def call(op: func.Call, machine: Machine) -> Run:
    callee = resolve(op, machine, op.callee)
    return lambda *arguments: as_results(machine.call(callee, arguments))


@rule(func.CallIndirect)
def call_indirect(op: func.CallIndirect, machine: Machine) -> Run:
    return lambda callee, *arguments: as_results(machine.call(callee, arguments))


@rule(func.Constant)
def constant(op: func.Constant, machine: Machine) -> Run:
    function = resolve(op, machine, op.value)
    return lambda: function
