"""Runs a function, gathers all that its caller can see, and compares two such runs."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from transformd.interpreter.executor.buffers import Buffer, differs
from transformd.interpreter.executor.faults import CannotRun, Fault
from transformd.interpreter.executor.inputs import Trial, arguments
from transformd.interpreter.executor.machine import Machine
from transformd.interpreter.executor.meter import Meter
from transformd.interpreter.executor.semantics.memref import global_buffer
from transformd.interpreter.executor.stand_ins import Identity
from transformd.interpreter.executor.values import (
    Array,
    Datum,
    data_of,
    mask_of,
    native_dtype,
    runnable_type,
)
from transformd.interpreter.executor.verdicts import FaultKind
from transformd.ir.core import ComplexType, FloatType, Operation, Type
from transformd.ir.core.elements import scalar_of
from transformd.ir.core.types import element_of
from transformd.ir.dialects import func, memref

# Below this, with inputs of the order of 1, a difference is the noise of f64.
_NOISE = 2.0**-36
# However long a reduction is, rounding alone never excuses more than this without a second look.
_MOST_EXCUSED = 2.0**-13
_LONG_SUM = 2048
_PIECE = 1 << 16


class Output(NamedTuple):
    value: Datum
    element: Type


@dataclass(frozen=True)
class Outcome:
    outputs: dict[str, Output]
    """The results, the memref arguments, the mutable globals, what was printed, and what unknown
    ops and external functions were given, by name."""
    longest_reduction: int
    has_narrowed: bool
    is_sampled: bool
    is_disturbed: bool
    events: list[Identity]
    leaks: list[Operation]
    """The op of each allocation that was neither freed nor handed on."""
    frees: int
    hazards: dict[FaultKind, Fault]


def run_trial(function: func.Func, trial: Trial, meter: Meter) -> Outcome:
    meter.release_memory()
    machine = Machine(meter)
    return run_on(machine, function, arguments(machine, function.function_type.inputs, trial))


def run_on(machine: Machine, function: func.Func, given: Sequence[Datum]) -> Outcome:
    signature = function.function_type
    try:
        results = machine.call(function, given)
    except RecursionError as error:
        raise CannotRun("nests too deeply for the executor") from error
    finally:
        machine.release()
    if machine.homes:
        for value in results:
            machine.homes.require_alive(machine.homes.of(value), None, "returns")
    named: list[tuple[str, Datum, Type]] = [
        *(
            (f"result {n}", value, type)
            for n, (value, type) in enumerate(zip(results, signature.results, strict=True))
        ),
        *(
            (f"argument {n}", each, signature.inputs[n])
            for n, each in enumerate(given)
            if isinstance(each, Buffer) and not each.storage.is_freed
        ),
        *(
            (f"global @{op.sym_name}", buffer, op.type)
            for op, buffer in machine.globals.items()
            if isinstance(op, memref.Global) and not op.constant
        ),
        *((f"print {n}", value, type) for n, (value, type) in enumerate(machine.printed)),
    ]
    runs: Counter[Identity] = Counter()
    for identity, operands in machine.events:
        runs[identity] += 1
        event = f"run {runs[identity]} of {identity.label}{identity.suffix}"
        named += [(f"operand {n} of {event}", *each) for n, each in enumerate(operands)]
    frees = sum(each.is_settled for each in machine.allocations)
    outputs = {}
    for name, value, type in named:
        element = element_of(element_of(runnable_type(type)))
        if isinstance(value, Buffer):
            value.storage.hand_over()
        native_dtype(element)
        machine.meter.allocate(name, np.size(value), 8)
        outputs[name] = Output(value[...] if isinstance(value, Buffer) else value, element)
    return Outcome(
        outputs,
        machine.longest_reduction,
        machine.has_narrowed,
        is_sampled=machine.has_skipped,
        is_disturbed=machine.has_disturbed,
        events=[event.identity for event in machine.events],
        leaks=[each.op for each in machine.allocations if not each.is_settled],
        frees=frees,
        hazards=machine.hazards,
    )


def untouched_global(function: func.Func, name: str, meter: Meter) -> Output | None:
    """An output that only the other side has, if it is a global that this side left as it was."""
    for op in function.block or ():
        if isinstance(op, memref.Global) and name == f"global @{op.sym_name}":
            return Output(global_buffer(Machine(meter), op)[...], element_of(element_of(op.type)))
    return None


def wrong_elements(
    before: Output, after: Output, runs: Sequence[Outcome], *, is_strict: bool = False
) -> Array:
    """Where `after` fails to match an element that is defined in `before`.

    `is_strict` excuses no more in a very long sum than in one term, since one term may be less.
    """
    old, new = np.asarray(data_of(before.value)), np.asarray(data_of(after.value))
    with np.errstate(all="ignore"):
        wrong = differs(old, new)
        if isinstance(before.element, FloatType | ComplexType) and wrong.any():
            tolerance = _tolerance(before.element, runs, is_strict)
            wrong, typical = np.array(wrong), _typical(old, mask_of(before.value))
            wrong[wrong.copy()] = _is_far(old[wrong], new[wrong], tolerance, typical)
    return (wrong | mask_of(after.value)) & ~mask_of(before.value)


def _tolerance(element: Type, runs: Sequence[Outcome], is_strict: bool) -> float:
    """Rounding errors grow with the root of the number of terms."""
    scalar = scalar_of(element)
    assert isinstance(scalar, FloatType)
    unit = max(2.0**-scalar.mantissa_bits, _NOISE)
    length = max(run.longest_reduction for run in runs)
    length = 1 if is_strict and length > _LONG_SUM else length
    least = unit if any(run.has_narrowed for run in runs) else 0
    return max(least, min(4 * unit * math.sqrt(length), _MOST_EXCUSED))


def _widened(numbers: Array) -> Array:
    return numbers.astype(complex if numbers.dtype.kind == "c" else float)


def _typical(old: Array, is_undefined: Array) -> float:
    """A sum that nearly cancels is as uncertain as a typical one, hence the median."""
    finite = old[np.isfinite(old) & ~is_undefined]
    return float(np.median(abs(_widened(finite[:: finite.size // 4096 + 1])))) if finite.size else 0


def _is_far(old: Array, new: Array, tolerance: float, typical: float) -> Array:
    """A piece at a time, since f64 copies of whole outputs are not in the budget."""
    is_far = np.empty(old.size, bool)
    for start in range(0, old.size, _PIECE):
        piece = slice(start, start + _PIECE)
        was, now = _widened(old[piece]), _widened(new[piece])
        bound = tolerance * (abs(was) + typical) + _NOISE / 64
        is_far[piece] = ~(np.isfinite(was) & (abs(was - now) <= bound))
    return is_far
