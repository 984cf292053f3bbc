"""Runs an op on buffers as its loop nest would, for iterations that see each other's writes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from transformd.interpreter.executor.buffers import Buffer
from transformd.interpreter.executor.indexing import map_evaluator
from transformd.interpreter.executor.meter import ARRAY_OP
from transformd.interpreter.executor.values import Datum, Shape, point_in
from transformd.ir.dialects import linalg

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

_MOST_OVERLAP_WORK: Any = 10_000  # NumPy's stubs admit only its two named bounds


def overlap_test(op: linalg.Structured) -> Callable[[Sequence[Datum]], bool]:
    """Tells from the operands whether an iteration may touch what another one writes."""
    if not op.body.is_implied and any(inner.effects() for inner in op.payload):
        return lambda operands: True
    pairs = [
        (init, other, map == op.maps[init] and map.is_permutation)
        for init in op.init_positions()
        for other, map in enumerate(op.maps[:init])
    ]
    return lambda operands: any(
        _overlap(operands[init], operands[other], in_step) for init, other, in_step in pairs
    )


def _overlap(written: Buffer, other: Datum, in_step: bool) -> bool:
    """With `in_step`, each iteration has the same index into both."""
    if type(other) is not Buffer or other.storage is not written.storage:
        return False
    if in_step and (written.offset, written.strides) == (other.offset, other.strides):
        return False
    try:
        return np.shares_memory(written.data, other.data, max_work=_MOST_OVERLAP_WORK)
    except np.exceptions.TooHardError:
        return True


def point_by_point(
    op: linalg.Structured, machine: Machine
) -> Callable[[Sequence[Datum], Shape], None]:
    body, first_init = machine.block(op.payload), op.num_inputs
    locators = [map_evaluator(map) for map in op.maps]
    is_read = [op.payload_uses(number) for number in range(len(locators))]
    cost = 2 * ARRAY_OP * len(locators)

    def run(operands: Sequence[Datum], extents: Shape) -> None:
        count = math.prod(extents)
        machine.meter.foresee(count * cost)
        machine.note_reduction(count)
        for point in machine.paced(product(*map(range, extents)), count):
            machine.meter.charge(cost)
            machine.values[op] = point
            pairs = zip(operands, locators, strict=True)
            places = [point_in(getattr(each, "shape", ()), locate(point)) for each, locate in pairs]
            elements = [
                (each[place] if place or type(each) is Buffer else each) if reads else None
                for each, place, reads in zip(operands, places, is_read, strict=True)
            ]
            for number, value in enumerate(body(*elements), first_init):
                operands[number][places[number]] = value

    return run
