"""Poison, and code that must not be reached."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

from transformd.interpreter.executor.faults import CannotRun, Fault
from transformd.interpreter.executor.rules import Run, rule
from transformd.ir.core import RankedTensorType, VectorType
from transformd.ir.core.types import ContainerType
from transformd.ir.dialects import ub

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


@rule(ub.Poison, cost=100, pointwise=True)
def poison(op: ub.Poison, machine: Machine) -> Run:
    type = op.result.type
    has_shape = isinstance(type, RankedTensorType | VectorType) and type.is_static
    if isinstance(type, ContainerType) and not has_shape:
        raise CannotRun(f"makes a poison {type}, whose shape is unknown")
    value = machine.unset(machine.shape(type), machine.dtype(type))
    return lambda: value


@rule(ub.Unreachable)
def unreachable(op: ub.Unreachable, machine: Machine) -> Run:
    def run() -> NoReturn:
        raise Fault("reaches 'ub.unreachable'")

    return run
