"""Alters what one op computes, as a fault in it would."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.buffers import Buffer
from transformd.interpreter.executor.elementwise import loader, storer
from transformd.interpreter.executor.rules import Run
from transformd.interpreter.executor.values import Array, Datum, data_of, mask_of, partial
from transformd.ir.core import ComplexType, FloatType, IntegerType, Operation, Type, Value
from transformd.ir.core.types import element_of
from transformd.ir.interfaces.effects import effects_within, is_buffer
from transformd.ir.interfaces.view_like import ViewLike

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


def holds_numbers(value: Value) -> bool:
    """Indices do not count."""
    return isinstance(element_of(element_of(value.type)), FloatType | IntegerType | ComplexType)


def outputs_of(op: Operation) -> list[Value]:
    """The results that hold numbers, and the outer buffers of numbers that the op writes."""
    found = [each for each in op.results if not is_buffer(each)]
    for effect in effects_within(op):
        buffer = effect.target if effect.kind == "write" else None
        while isinstance(buffer, Value) and op.defines_inside(buffer):
            view = ViewLike.of(buffer.op)
            buffer = view.source(buffer) if view else None
        if isinstance(buffer, Value):
            found.append(buffer)
    return [*filter(holds_numbers, dict.fromkeys(found))]


def disturbing(op: Operation, machine: Machine, run: Run) -> Run:
    outputs, rng = outputs_of(op), np.random.default_rng(0)

    def altered(data: Array, type: Type) -> Array:
        """An infinity or a NaN stays what it is, since it would swallow a fault too."""
        element = element_of(element_of(type))
        machine.meter.allocate(op, np.size(data), 8, 4)
        machine.has_disturbed |= bool(np.size(data))
        numbers = loader(machine, element)(data)
        change = rng.integers(1, 5, numbers.shape, np.int8) * 2 - 5
        is_integer = isinstance(element, IntegerType)
        changed = numbers + change if is_integer else numbers * 1.5 + change * np.float32(0.5)
        return storer(machine, element)(np.asarray(changed))[()]

    def disturbed(*operands: Datum) -> Datum:
        given = run(*operands)
        results = [given] if len(op.results) == 1 else [*(given or ())]
        for value in outputs:
            if value.op is op:
                old = results[value.index]
                results[value.index] = partial(altered(data_of(old), value.type), mask_of(old))
            elif isinstance(buffer := machine.values[value], Buffer):
                buffer.data[...] = altered(buffer.data, value.type)
        return results[0] if len(op.results) == 1 else results

    return disturbed
