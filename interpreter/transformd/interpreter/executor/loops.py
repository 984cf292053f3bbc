"""What the loops of scf and affine share."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import TYPE_CHECKING

from transformd.interpreter.executor.buffers import RaceWatch
from transformd.interpreter.executor.faults import Fault
from transformd.interpreter.executor.sampling import Shortcut, shortener
from transformd.interpreter.executor.semantics.func import as_results
from transformd.interpreter.executor.values import Datum
from transformd.ir.core import Block, Operation, RankedTensorType, UnrankedTensorType, Value

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


def span(machine: Machine, lower: Datum, upper: Datum, step: Datum) -> range:
    if int(step) <= 0:
        raise Fault(f"has the step {int(step)}")
    trips = (int(upper) - int(lower)) // int(step)
    machine.meter.foresee(trips * (1 if machine.sampling else 1_000))
    return range(lower, upper, step)


def sequential(
    op: Operation,
    machine: Machine,
    block: Block,
    inits: Sequence[Value],
    as_index: Callable[[int], Datum] | None = None,
) -> Callable[[range, Sequence[Datum]], Datum]:
    """Runs a loop that carries values. Each tensor that it carries is the loop's own."""
    body, terminator = machine.block(block), block.terminator
    shorten = shortener(machine, op)
    tensors = [
        (n, machine.taker(op, init), machine.taker(terminator, terminator.operands[n]))
        for n, init in enumerate(inits)
        if isinstance(init.type, RankedTensorType | UnrankedTensorType)
    ]

    def run(indices: range, initial: Sequence[Datum]) -> Datum:
        carried = list(initial)
        for n, take, _ in tensors:
            carried[n] = take(carried[n])
        machine.note_reduction(len(indices))
        shortcut = shorten([indices], carried)
        kept = shortcut.kept[0] if shortcut else indices
        for index in machine.paced(kept, len(kept)):
            if shortcut and index == kept[-1]:
                shortcut.skip(carried)
            carried = list(body(as_index(index) if as_index else index, *carried))
            for n, _, keep in tensors:
                carried[n] = keep(carried[n])
        if shortcut:
            shortcut.require_evidence(carried)
        return as_results(carried)

    return run


def in_parallel(
    machine: Machine,
    ranges: Sequence[Sequence[int]],
    shortcut: Shortcut | None = None,
    results: list[Datum] | None = None,
) -> Iterator[tuple[int, ...]]:
    """The points of a parallel loop in order, with memory watched for races among them."""
    results = results or []
    if shortcut:
        shortcut.skip(results)
        ranges = shortcut.kept
    count = math.prod(map(len, ranges))
    machine.meter.foresee(count * 1_000)
    watch = RaceWatch(machine.meter)
    if count > 1:
        machine.watches.append(watch)
    for point in machine.paced(product(*ranges), count):
        watch.iteration += 1
        yield point
    if count > 1:
        machine.watches.pop()
    if shortcut:
        shortcut.require_evidence(results)
