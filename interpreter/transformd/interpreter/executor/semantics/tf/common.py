"""What the rules for TensorFlow ops share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.elementwise import working_dtype
from transformd.interpreter.executor.faults import CannotRun, Fault
from transformd.interpreter.executor.meter import ARRAY_OP
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.semantics.tensor import conform
from transformd.interpreter.executor.values import Array, Datum, Partial
from transformd.ir.core import (
    I32,
    I64,
    FloatType,
    InvalidIR,
    Operation,
    RankedTensorType,
    UnrankedTensorType,
)

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

Formula = Callable[..., Array]


def formula(*names: str) -> Callable[[Formula], Formula]:
    """Registers a function of the op, the machine and an array for each operand.

    Floats arrive as f32 or wider. Each result is rounded to its type, and held to its shape.
    """

    def register(compute: Formula) -> Formula:
        rule(*names, cost=8 * ARRAY_OP)(lambda op, machine: _compile(compute, op, machine))
        return compute

    return register


def _compile(compute: Formula, op: Operation, machine: Machine) -> Run:
    for each in (*op.operand_types, *op.result_types):
        if not isinstance(each, RankedTensorType | UnrankedTensorType):
            raise Fault(f"works on tensors, and has {each}")
        element = each.element
        if not isinstance(element, FloatType) and element not in (I32, I64):
            raise CannotRun(f"works on {element}, which the executor has only for other dialects")
    dtypes = [machine.dtype(type) for type in op.result_types]

    def run(*operands: Datum) -> Datum:
        if Partial in map(type, operands):
            raise CannotRun("takes an operand with undefined elements")
        machine.meter.allocate(run, sum(map(np.size, operands)), effort=4)
        arrays = [np.asarray(each, working_dtype(each.dtype), order="C") for each in operands]
        try:
            found = compute(op, machine, *arrays)
        except InvalidIR as error:
            raise Fault(error.diagnostic.message.removeprefix(f"'{op.name}' op ")) from error
        computed = found if isinstance(found, list) else [found]
        results = [
            conform(np.asarray(array).astype(dtype, copy=False), type)
            for array, dtype, type in zip(computed, dtypes, op.result_types, strict=True)
        ]
        return results if isinstance(found, list) else results[0]

    return run


def relaid(array: Array, old: str, new: str) -> Array:
    """Moves the axes from one data format to another."""
    if array.ndim != len(old):
        raise Fault(f"needs rank {len(old)}, and has rank {array.ndim}")
    return np.ascontiguousarray(np.einsum(f"{old}->{new}", array))
