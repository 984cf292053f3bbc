"""Runs a plain function of NumPy arrays as an op's rule. It knows nothing of undefined elements."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from transformd.interpreter.executor.faults import CannotRun
from transformd.interpreter.executor.rules import Run
from transformd.interpreter.executor.values import Array, Datum, Partial, partial
from transformd.ir.core import DYNAMIC, Operation, ShapedType, Value, element_of
from transformd.ir.interfaces.effects import is_buffer

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


def as_rule(compute: Callable[..., Any], op: Operation, machine: Machine) -> Run:
    """A result is undefined where it changes with what stands in for the undefined operands."""
    if any(map(is_buffer, (*op.operands, *op.results))):
        raise CannotRun("has a meaning only on scalars, vectors and tensors")
    dtypes = [machine.dtype(element_of(value.type)) for value in op.results]

    def once(operands: Sequence[Datum], filler: int) -> list[Array]:
        found = compute(op, *[_frozen(each, filler) for each in operands])
        given = [found] if len(dtypes) == 1 else found or ()
        # Copies, since a later op may update an operand in place.
        arrays = [np.array(each, dtype) for each, dtype in zip(given, dtypes, strict=True)]
        for array, result in zip(arrays, op.results, strict=True):
            _require_shape(array, result)
            machine.meter.allocate(op, array.size, array.itemsize, 1)
        return arrays

    def run(*operands: Datum) -> Datum:
        results: list[Datum] = once(operands, 0)
        if Partial in map(type, operands):
            pairs = zip(results, once(operands, 1), strict=True)
            results = [partial(a, (a != b) & ((a == a) | (b == b))) for a, b in pairs]
        results = [each if each.shape else each[()] for each in results]
        return results[0] if len(results) == 1 else results

    return run


def _frozen(value: Datum, filler: int) -> Array:
    if type(value) is Partial:
        value = np.where(value.undefined, np.asarray(filler, value.data.dtype), value.data)
    array = np.asarray(value).view()
    array.flags.writeable = False
    return array


def _require_shape(array: Array, result: Value) -> None:
    shape = result.type.shape if isinstance(result.type, ShapedType) else array.shape
    fits = all(wanted in (DYNAMIC, n) for wanted, n in zip(shape, array.shape, strict=False))
    if not fits or len(shape) != array.ndim:
        raise CannotRun(f"has a meaning that gives the shape {array.shape} for {result.type}")
