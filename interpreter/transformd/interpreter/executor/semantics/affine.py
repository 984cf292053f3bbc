"""Affine arithmetic, loops and accesses."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.buffers import Buffer
from transformd.interpreter.executor.faults import Fault
from transformd.interpreter.executor.indexing import evaluator, map_evaluator
from transformd.interpreter.executor.loops import in_parallel, sequential, span
from transformd.interpreter.executor.meter import SCALAR_OP
from transformd.interpreter.executor.reductions import combiner, combiner_name, neutral
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.sampling import shortener
from transformd.interpreter.executor.semantics.func import as_results
from transformd.interpreter.executor.semantics.memref import load, load_vector, store, store_vector
from transformd.interpreter.executor.semantics.scf import branches
from transformd.interpreter.executor.values import (
    Array,
    Datum,
    Partial,
    broadcast_size,
    data_of,
    mask_of,
    taint,
)
from transformd.ir.core import AffineMap, Value
from transformd.ir.dialects import affine

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


def _on_indices(machine: Machine, formula: Callable[[Sequence[Array]], Datum]) -> Run:
    def run(*operands: Datum) -> Datum:
        for each in operands:
            if type(each) is not int:
                break
        else:
            return formula(operands)
        arrays = [*map(data_of, operands)]
        machine.meter.allocate(run, broadcast_size(*arrays), 8, 4)
        result = formula(arrays)
        if Partial in map(type, operands):
            return taint(result, reduce(np.logical_or, map(mask_of, operands)))
        return result

    return run


@rule(affine.Apply, cost=2 * SCALAR_OP, pointwise=True)
def apply(op: affine.Apply, machine: Machine) -> Run:
    return _on_indices(machine, evaluator(op.map.results[0], op.map.num_dims))


@rule(affine.Min, affine.Max, cost=3 * SCALAR_OP, pointwise=True)
def extremum(op: affine.Min | affine.Max, machine: Machine) -> Run:
    evaluate = map_evaluator(op.map)
    of_integers, of_arrays = (min, np.minimum) if isinstance(op, affine.Min) else (max, np.maximum)

    def formula(inputs: Sequence[Array]) -> Array:
        results = evaluate(inputs)
        has_arrays = np.ndarray in map(type, results)
        return reduce(of_arrays, results) if has_arrays else of_integers(results)

    return _on_indices(machine, formula)


def _basis(machine: Machine, padded: Sequence[int | Value | None]) -> Callable[[], Sequence[int]]:
    """The sizes of every digit but the first."""
    read = machine.integers([size for size in padded[1:] if size is not None])

    def sizes() -> Sequence[int]:
        if any(size <= 0 for size in read()):
            raise Fault("has a basis that is not positive")
        return read()

    return sizes


def _outer_bound(padded: Sequence[int | Value | None]) -> list[int | Value]:
    return [size for size in padded[:1] if size is not None]


@rule(affine.DelinearizeIndex, pointwise=True)
def delinearize(op: affine.DelinearizeIndex, machine: Machine) -> Run:
    """The first digit is poison if it is beyond its bound."""
    basis, outer = _basis(machine, op.padded_basis), _outer_bound(op.padded_basis)
    bound = machine.integers(outer)

    def run(linear: Datum, *dynamic_sizes: Datum) -> Datum:
        machine.meter.allocate(op, np.size(linear) * len(op.results), 8, 4)
        rest, digits = data_of(linear), []
        for size in reversed(basis()):
            rest, digit = divmod(rest, size)
            digits.append(digit)
        first = taint(rest, (rest < 0) | (rest >= bound()[0])) if outer else rest
        return as_results([taint(each, mask_of(linear)) for each in (first, *digits[::-1])])

    return run


@rule(affine.LinearizeIndex, pointwise=True)
def linearize(op: affine.LinearizeIndex, machine: Machine) -> Run:
    basis, count = _basis(machine, op.padded_basis), len(op.multi_index)
    bound = machine.integers(_outer_bound(op.padded_basis))

    def formula(inputs: Sequence[Array]) -> Datum:
        sizes = basis()
        total = sum(digit * math.prod(sizes[n:]) for n, digit in enumerate(inputs[:count]))
        if op.disjoint:
            for digit, size in zip(inputs[:count][::-1], [*bound(), *sizes][::-1], strict=False):
                total = taint(total, (digit < 0) | (digit >= size))
        return total

    return _on_indices(machine, formula)


def loop_bound(
    machine: Machine, map: AffineMap, operands: Sequence[Value], pick: Callable[..., int]
) -> Callable[[], int]:
    evaluate, inputs = map_evaluator(map), machine.integers(operands)
    return lambda: pick(evaluate(inputs()))


@rule(affine.For, control=True)
def for_loop(op: affine.For, machine: Machine) -> Run:
    lower = loop_bound(machine, op.lower_map, op.lower_operands, max)
    upper = loop_bound(machine, op.upper_map, op.upper_operands, min)
    loop, step = sequential(op, machine, op.body.entry, op.inits), op.step
    first_init = len(op.operands) - len(op.inits)
    return lambda *operands: loop(span(machine, lower(), upper(), step), operands[first_init:])


@rule(affine.If, control=True)
def conditional(op: affine.If, machine: Machine) -> Run:
    choose, condition = branches(op, machine), op.condition
    tests = [evaluator(expr, condition.num_dims) for expr in condition.constraints]
    rows, read = [*zip(tests, condition.equalities, strict=True)], machine.integers(op.inputs)

    def run(*operands: Datum) -> Datum:
        inputs = read()
        return choose(
            all(test(inputs) == 0 if is_eq else test(inputs) >= 0 for test, is_eq in rows)
        )

    return run


@rule(affine.Parallel)
def parallel(op: affine.Parallel, machine: Machine) -> Run:
    lowers = [loop_bound(machine, map, op.lower_operands, max) for map in op.lower_maps]
    uppers = [loop_bound(machine, map, op.upper_operands, min) for map in op.upper_maps]
    rows, body = [*zip(lowers, uppers, op.steps, strict=True)], machine.block(op.body.entry)
    kinds = [*zip(op.reductions, op.result_types, strict=True)]
    combiners = [combiner(machine, kind, type) for kind, type in kinds]
    starts = [neutral(machine, combiner_name(machine, kind, type), type) for kind, type in kinds]
    shorten = shortener(machine, op)

    def run(*operands: Datum) -> Datum:
        totals = starts
        ranges = [span(machine, lower(), upper(), step) for lower, upper, step in rows]
        for point in in_parallel(machine, ranges, shorten(ranges, ())):
            terms = zip(combiners, totals, body(*point), strict=True)
            totals = [combine(total, value) for combine, total, value in terms]
        return as_results(totals)

    return run


@rule(affine.Load, affine.VectorLoad)
def read(op: affine.Load | affine.VectorLoad, machine: Machine) -> Run:
    evaluate, inputs = map_evaluator(op.map), machine.integers(op.indices)
    shape = machine.shape(op.result.type)
    if isinstance(op, affine.VectorLoad):
        return lambda buffer, *_: load_vector(buffer, evaluate(inputs()), shape)
    return lambda buffer, *_: load(buffer, *evaluate(inputs()))


@rule(affine.Store, affine.VectorStore)
def write(op: affine.Store | affine.VectorStore, machine: Machine) -> Run:
    evaluate, inputs = map_evaluator(op.map), machine.integers(op.indices)

    def run(value: Datum, buffer: Buffer, *indices: Datum) -> None:
        if isinstance(op, affine.VectorStore):
            store_vector(value, buffer, evaluate(inputs()))
        else:
            store(value, buffer, *evaluate(inputs()))

    return run


@rule(affine.Prefetch, cost=100)
def prefetch(op: affine.Prefetch, machine: Machine) -> Run:
    return lambda *operands: None
