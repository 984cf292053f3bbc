"""Runs one function for its own sake, on given or seeded arguments."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from transformd.interpreter.executor.faults import CannotRun, Stop
from transformd.interpreter.executor.inputs import Trial, arguments, as_argument
from transformd.interpreter.executor.machine import Machine
from transformd.interpreter.executor.meter import Meter
from transformd.interpreter.executor.outputs import run_on, run_trial
from transformd.interpreter.executor.pairing import Payload
from transformd.interpreter.executor.sizes import Template, suitable
from transformd.interpreter.executor.values import Array, data_of, mask_of
from transformd.interpreter.executor.verdicts import Shapes
from transformd.ir.core import DiagnosticError, Operation
from transformd.ir.core.diagnostics import did_you_mean
from transformd.ir.dialects import func

_WORK = 10**12


def find_function(root: Operation, name: str | None) -> func.Func:
    functions = {key[0]: each for key, each in Payload(root).functions.items() if not key[1]}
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
            values = [as_argument(machine, *pair) for pair in zip(types, given, strict=True)]
        outputs = run_on(machine, function, values).outputs
    except Stop as stop:
        subject = "" if stop.op else f"@{function.sym_name} "
        raise DiagnosticError(subject + stop.describe(), (stop.op or function).location) from stop
    return {
        name: np.ma.masked_array(data_of(output.value), mask_of(output.value))
        for name, output in outputs.items()
    }
