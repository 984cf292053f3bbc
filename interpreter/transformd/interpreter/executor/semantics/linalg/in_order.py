"""Runs an op on buffers as its loop nest would, for iterations that see each other's writes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import product
from operator import mul
from typing import TYPE_CHECKING, Any

import numpy as np

from transformd.interpreter.executor.buffers import Buffer
from transformd.interpreter.executor.indexing import map_evaluator
from transformd.interpreter.executor.meter import ARRAY_OP
from transformd.interpreter.executor.semantics.tensor import is_pointwise
from transformd.interpreter.executor.values import Datum, Shape, point_in
from transformd.ir.dialects import linalg

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

_Place = tuple[Any, ...]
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


def in_loop_order(
    op: linalg.Structured, machine: Machine
) -> Callable[[Sequence[Datum], Shape], None]:
    """The innermost loop runs at once wherever that gives the same."""
    body, first_init = machine.block(op.payload), op.num_inputs
    locators = [map_evaluator(map) for map in op.maps]
    is_read = [op.payload_uses(number) for number in range(len(locators))]
    cost, can_spread = 2 * ARRAY_OP * len(locators), is_pointwise(op.payload)

    def locate(operands: Sequence[Datum], point: Sequence[Datum]) -> list[_Place]:
        pairs = zip(operands, locators, strict=True)
        return [point_in(getattr(each, "shape", ()), locator(point)) for each, locator in pairs]

    def compute(operands: Sequence[Datum], point: Sequence[Datum], places: list[_Place]) -> None:
        machine.values[op] = point
        elements = [
            (each[place] if place or type(each) is Buffer else each) if reads else None
            for each, place, reads in zip(operands, places, is_read, strict=True)
        ]
        for number, value in enumerate(body(*elements), first_init):
            operands[number][places[number]] = value

    def run(operands: Sequence[Datum], extents: Shape) -> None:
        if not extents:
            return compute(operands, (), locate(operands, ()))
        *outer, width = extents
        machine.note_reduction(math.prod(extents))
        for start in machine.paced(product(*map(range, outer)), math.prod(outer)):
            if can_spread and width > 1:
                machine.meter.allocate(run, width, 8 * len(operands), 50 * len(operands))
                machine.meter.charge(5 * cost)
                row = (*start, np.arange(width))
                places = locate(operands, row)
                if _is_independent(operands, places, first_init, width):
                    compute(operands, row, places)
                    continue
            for last in machine.paced(range(width), width):
                machine.meter.charge(cost)
                compute(operands, (*start, last), locate(operands, (*start, last)))
        return None

    return run


def _is_independent(
    operands: Sequence[Datum], places: Sequence[_Place], first_init: int, width: int
) -> bool:
    """Whether no iteration of a row touches an element that an earlier one writes."""
    addresses = [
        (each.storage, np.broadcast_to(sum(map(mul, place, each.strides), each.offset), width))
        for each, place in zip(operands, places, strict=True)
        if type(each) is Buffer
    ]
    for storage, written in addresses[first_init - len(operands) :]:
        elements, writers = np.unique(written, return_index=True)
        for other, touched in addresses:
            if other is storage:
                at = np.searchsorted(elements, touched).clip(max=len(elements) - 1)
                if np.any((elements[at] == touched) & (writers[at] < np.arange(width))):
                    return False
    return True
