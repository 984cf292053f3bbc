"""Calls."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from transformd.interpreter.executor.buffers import Buffer
from transformd.interpreter.executor.faults import CannotRun
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.values import Datum
from transformd.ir.core import Operation
from transformd.ir.core.attributes import SymbolRefAttr
from transformd.ir.core.symbols import Symbols
from transformd.ir.dialects import func

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

_RUNTIME_PRINTER = re.compile(r"print(Memref\w+|[FIU](16|32|64)|BF16|Open|Close|Comma|Newline)")
"""The functions of MLIR's runner library."""


def resolve(op: Operation, machine: Machine, name: str | SymbolRefAttr) -> Operation:
    found = machine.symbols.lookup(op, name)
    if found is None:
        raise CannotRun(f"refers to {name}, which is not defined")
    return found


def as_results(values: Sequence[Datum]) -> Datum:
    """A rule returns a lone result bare."""
    return values[0] if len(values) == 1 else values


def printer(op: Operation, machine: Machine) -> Run:
    """What a function prints counts among its outputs."""

    def run(*values: Datum) -> None:
        for value, type in zip(values, op.operand_types, strict=True):
            machine.meter.charge(50_000)
            contents = value[...] if isinstance(value, Buffer) else value
            machine.printed.append((machine.copy((op, len(machine.printed)), contents), type))

    return run


def _is_printer(op: func.Call) -> bool:
    return bool(_RUNTIME_PRINTER.fullmatch(op.callee)) and not op.results


def is_external(op: func.Call, symbols: Symbols) -> bool:
    """Whether nothing tells what the callee does."""
    callee = symbols.lookup(op, op.callee)
    return callee is not None and not callee.regions[0].blocks and not _is_printer(op)


@rule(func.Call)
def call(op: func.Call, machine: Machine) -> Run:
    callee = resolve(op, machine, op.callee)
    if _is_printer(op) and not callee.regions[0].blocks:
        return printer(op, machine)
    return lambda *arguments: as_results(machine.call(callee, arguments))


@rule(func.CallIndirect)
def call_indirect(op: func.CallIndirect, machine: Machine) -> Run:
    return lambda callee, *arguments: as_results(machine.call(callee, arguments))


@rule(func.Constant)
def constant(op: func.Constant, machine: Machine) -> Run:
    function = resolve(op, machine, op.value)
    return lambda: function
