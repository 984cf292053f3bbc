"""Structured control flow."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.buffers import differs
from transformd.interpreter.executor.elementwise import storer, width_of
from transformd.interpreter.executor.faults import CannotRun, Race
from transformd.interpreter.executor.loops import in_parallel, sequential, span
from transformd.interpreter.executor.meter import ARRAY_OP
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.sampling import shortener
from transformd.interpreter.executor.semantics.func import as_results
from transformd.interpreter.executor.semantics.tensor import placer
from transformd.interpreter.executor.values import Array, Datum, assign, data_of, mask_of
from transformd.ir.core import INDEX, Operation, Region
from transformd.ir.dialects import scf, tensor

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


@rule(scf.For, control=True)
def for_loop(op: scf.For, machine: Machine) -> Run:
    type = op.lower_bound.type
    store, modulus, is_unsigned = storer(machine, type), 1 << width_of(type), op.is_unsigned
    is_plain = type is INDEX and not is_unsigned
    as_index = None if is_plain else lambda index: store(np.uint64(index % modulus))
    loop = sequential(op, machine, op.body.entry, op.init_args, as_index)

    def run(*operands: Datum) -> Datum:
        bounds = [int(each) % modulus if is_unsigned else int(each) for each in operands[:3]]
        return loop(span(machine, *bounds), operands[3:])

    return run


@rule(scf.While, control=True)
def while_loop(op: scf.While, machine: Machine) -> Run:
    before, after = machine.region(op.before), machine.region(op.after)

    def run(*inits: Datum) -> Datum:
        goes_on, *values = before(*inits)
        while goes_on:
            goes_on, *values = before(*after(*values))
        return as_results(values)

    return run


def branches(op: Operation, machine: Machine) -> Run:
    """Runs the first region or the second, which may be empty."""

    def compile(region: Region) -> Callable[[], Sequence[Datum]]:
        if region.blocks:
            return machine.region(region)
        machine.compiled[region] = None

        def nothing() -> Sequence[Datum]:
            machine.ran.add(region)
            return ()

        return nothing

    then, otherwise = map(compile, op.regions)
    return lambda condition: as_results(then() if condition else otherwise())


rule(scf.If, cost=500, control=True)(branches)


@rule(scf.IndexSwitch, control=True)
def index_switch(op: scf.IndexSwitch, machine: Machine) -> Run:
    default = machine.region(op.default_region)
    cases = dict(zip(op.cases, map(machine.region, op.case_regions), strict=True))
    return lambda value: as_results(cases.get(int(value), default)())


@rule(scf.ExecuteRegion, control=True)
def execute_region(op: Operation, machine: Machine) -> Run:
    body = machine.region(op.regions[0])
    return lambda: as_results(body())


def _ranges(op: scf.Forall | scf.Parallel, machine: Machine) -> Callable[[], list[range]]:
    lists = [machine.integers(each) for each in (op.lower_bounds, op.upper_bounds, op.steps)]
    return lambda: [span(machine, *row) for row in zip(*(each() for each in lists), strict=True)]


@rule(scf.Parallel)
def parallel(op: scf.Parallel, machine: Machine) -> Run:
    ranges, body = _ranges(op, machine), machine.block(op.body.entry)
    reductions = [machine.region(region) for region in op.body.entry.terminator.regions]
    shorten = shortener(machine, op)

    def run(*operands: Datum) -> Datum:
        totals: Sequence[Datum] = operands[len(operands) - len(reductions) :]
        whole = ranges()
        for point in in_parallel(machine, whole, shorten(whole, ())):
            rows = zip(reductions, totals, body(*point), strict=True)
            totals = [combine(total, value)[0] for combine, total, value in rows]
        return as_results(totals)

    return run


@rule(scf.Forall)
def forall(op: scf.Forall, machine: Machine) -> Run:
    """Every iteration sees the shared tensors as they were at the start."""
    ranges, body, values = _ranges(op, machine), machine.block(op.body.entry), machine.values
    shorten, inserts = shortener(machine, op), []
    for update in op.in_parallel.updates:
        if not isinstance(update, tensor.ParallelInsertSlice) or update.dest not in op.region_outs:
            raise CannotRun(f"combines its results with '{update.name}'")
        inserts.append((update, op.region_outs.index(update.dest), placer(update, machine)))

    def run(*operands: Datum) -> Datum:
        shared = operands[len(operands) - len(op.results) :]
        results = [machine.copy((op, n), each) for n, each in enumerate(shared)]
        machine.meter.allocate(op, sum(each.size for each in shared))
        writers = [np.zeros(each.shape, np.int32) for each in shared]
        whole = ranges()
        points = in_parallel(machine, whole, shorten(whole, results), results)
        for iteration, point in enumerate(points, 1):
            body(*point, *shared)
            for update, n, place in inserts:
                if homes := machine.homes:
                    homes.require_alive(homes.of(values[update.source]), update)
                index, part = place(values[update.source], results[n].shape)
                machine.meter.charge(3 * ARRAY_OP + 3 * part.size)
                earlier = writers[n][index]
                if earlier.any():
                    rivals = (earlier != 0) & (earlier != iteration)
                    _require_agreement(machine, rivals, results[n][index], part)
                writers[n][index] = iteration
                results[n] = assign(results[n], index, part)
        return as_results(results)

    return run


def _require_agreement(machine: Machine, rivals: Array, old: Datum, new: Datum) -> None:
    """Two iterations may write one element only if they write the same thing."""
    unequal = differs(data_of(old), data_of(new)) & ~mask_of(old) & ~mask_of(new)
    if not machine.has_skipped:  # where undefined may only mean left out
        unequal |= mask_of(old) != mask_of(new)
    if count := np.count_nonzero(unequal & rivals):
        raise Race(f"has iterations that write different values to the same {count} elements")
