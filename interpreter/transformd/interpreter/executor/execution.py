"""Runs one function for its own sake, on given or seeded arguments."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from transformd.interpreter.executor.elementwise import storer, unsigned, width_of
from transformd.interpreter.executor.faults import CannotRun, Stop
from transformd.interpreter.executor.inputs import Trial, arguments, as_argument
from transformd.interpreter.executor.machine import Machine
from transformd.interpreter.executor.meter import Meter
from transformd.interpreter.executor.outputs import Output, run_on, run_trial
from transformd.interpreter.executor.pairing import Payload
from transformd.interpreter.executor.sizes import Template, suitable
from transformd.interpreter.executor.values import Array, Datum, data_of, mask_of
from transformd.interpreter.executor.verdicts import Shapes
from transformd.ir.core import DiagnosticError, Operation, Type
from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.core.types import element_of
from transformd.ir.dialects import func

_WORK = 10**12


def find_function(root: Operation, name: str | None) -> func.Func:
    functions = {key[0]: each for key, each in Payload(root).functions.items() if not key[1]}
    name = name and name.removeprefix("@")
    if name is None and len(functions) == 1:
        (name,) = functions
    if name not in functions:
        names = ", ".join(f"@{each}" for each in list(functions)[:20]) or "none"
        message = "which function to run is not given" if name is None else f"there is no @{name}"
        advice = did_you_mean(name or "", functions) or f"the functions are: {names}"
        raise DiagnosticError(message, root.location, advice)
    return functions[name]


def execute(
    function: func.Func,
    given: Sequence[Array] | None = None,
    shapes: Shapes | None = None,
    seed: int = 0,
) -> dict[str, Array]:
    """Each output by name, as a masked array whose mask marks what is undefined."""
    types, meter = function.function_type.inputs, Meter(_WORK)
    try:
        machine = Machine(meter)
        if stray := [name for name in shapes or () if name != function.sym_name]:
            raise CannotRun(f"is being run, and `shapes` names @{stray[0]}")
        if given is None:
            template = Template(types, (shapes or {}).get(function.sym_name))
            if template.holes:
                sizes, signs = suitable(template, lambda tried: run_trial(function, tried, meter))
                trial = Trial(template.fill(sizes), signs, seed)
            else:
                trial = Trial(template.fill(()), seed=seed)
            meter.release_memory()
            values = arguments(machine, types, trial)
        else:
            if len(given) != len(types):
                raise CannotRun(f"takes {len(types)} arguments, and was given {len(given)}")
            values = [_taken(machine, n, types[n], array) for n, array in enumerate(given)]
        outputs = run_on(machine, function, values).outputs
    except Stop as stop:
        subject = "" if stop.op else f"@{function.sym_name} "
        raise DiagnosticError(subject + stop.describe(), (stop.op or function).location) from stop
    return {
        name: np.ma.masked_array(_as_declared(output), mask_of(output.value))
        for name, output in outputs.items()
    }


def _taken(machine: Machine, number: int, type: Type, array: Array) -> Datum:
    try:
        machine.meter.allocate(number, np.size(array), 8)
        return as_argument(machine, type, _converted(machine, np.asarray(array), type))
    except Stop as stop:
        raise CannotRun(f"cannot take its input for argument {number}, a {type}: {stop}") from stop


def _converted(machine: Machine, array: Array, type: Type) -> Array:
    """Floats may be rounded on the way in. No other change of value passes in silence."""
    dtype, element = machine.dtype(type), element_of(element_of(type))
    is_raw = array.dtype.type is np.void and not array.dtype.names
    if is_raw and dtype.isbuiltin != 1 and array.itemsize == dtype.itemsize:
        return array.view(dtype).copy()  # how `np.save` writes bf16 and the small floats
    if is_raw or not np.can_cast(array.dtype, np.complex128, "same_kind"):
        raise CannotRun(f"it holds {array.dtype}, which is no type of number")
    if array.dtype.kind == "c" and dtype.kind != "c":
        raise CannotRun("it holds complex numbers")
    with np.errstate(all="ignore"):
        if dtype.kind in "ib":
            # Signless integers take both readings of their bits.
            width, spelling = width_of(element), str(element)
            least = 0 if spelling.startswith("ui") else -(1 << width - 1)
            end = 1 << width - spelling.startswith("si")
            numbers = array.astype(np.int8) if array.dtype.kind == "b" else array
            is_lost = (numbers < least) | (numbers >= end) | (numbers != np.trunc(numbers))
            bits = np.where(
                numbers < 0, numbers.astype(np.int64), numbers.astype(np.uint64).view("i8")
            )
            converted = storer(machine, element)(bits)
        else:
            converted = array.astype(dtype)
            is_lost = np.isfinite(array) & ~np.isfinite(converted)
    if np.any(is_lost):
        raise CannotRun(f"it holds {array[is_lost].flat[0]}, which {element} cannot")
    return converted


def _as_declared(output: Output) -> Array:
    data = np.asarray(data_of(output.value))
    if str(output.element).startswith("ui") and data.dtype.kind == "i":
        return unsigned(data, width_of(output.element)).astype(f"u{data.itemsize}")
    return data
