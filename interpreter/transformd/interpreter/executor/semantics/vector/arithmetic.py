"""Products and reductions. A lane that is masked off takes no part."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.elementwise import lift
from transformd.interpreter.executor.fused import fused_multiply_add
from transformd.interpreter.executor.indexing import collector, spreader
from transformd.interpreter.executor.meter import ARRAY_OP
from transformd.interpreter.executor.reductions import (
    combiner,
    combiner_name,
    contractor,
    neutral,
    reducer,
)
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.semantics.vector.masks import enclosing_mask
from transformd.interpreter.executor.values import (
    Datum,
    Shape,
    choose,
    expand,
    rearrange,
    reshape,
)
from transformd.ir.core import Operation, Type
from transformd.ir.core.types import element_of
from transformd.ir.dialects import vector

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


@rule(vector.FMA)
def fma(op: vector.FMA, machine: Machine) -> Run:
    return fused_multiply_add(op, machine)


def _masked_reducer(
    op: Operation, machine: Machine, kind: str, element: Type
) -> Callable[[Datum, Shape], Datum]:
    name, mask = combiner_name(machine, kind, element), enclosing_mask(op, machine)
    reduce, nothing = reducer(machine, name, element), neutral(machine, name, element)

    def run(terms: Datum, axes: Shape) -> Datum:
        active = mask()
        return reduce(terms if active is None else choose(active, terms, nothing), axes)

    return run


def _in_shape(value: Datum, shape: Shape) -> Datum:
    return reshape(value, shape)[()]


@rule(vector.Reduction, vector.MultiReduction, cost=4 * ARRAY_OP)
def reduction(op: vector.Reduction | vector.MultiReduction, machine: Machine) -> Run:
    element, shape = element_of(op.result.type), machine.shape(op.result.type)
    reduce = _masked_reducer(op, machine, op.kind, element)
    combine = combiner(machine, op.kind, element)
    is_whole = isinstance(op, vector.Reduction)
    axes = tuple(range(op.source.type.rank) if is_whole else op.reduction_dims)  # type: ignore[union-attr]

    def run(source: Datum, *acc: Datum) -> Datum:
        total = _in_shape(reduce(source, axes), shape)
        return combine(acc[0], total) if acc else total

    return run


@rule(vector.Scan)
def scan(op: vector.Scan, machine: Machine) -> Run:
    """An inclusive scan ignores the initial value."""
    combine, axis = combiner(machine, op.kind, op.source.type.element), op.reduction_dim

    def run(source: Datum, initial: Datum) -> tuple[Datum, Datum]:
        machine.meter.charge(2 * ARRAY_OP * source.shape[axis])
        rows = [source[(slice(None),) * axis + (n,)] for n in range(source.shape[axis])]
        totals = [rows.pop(0) if op.inclusive else initial]
        for row in rows if op.inclusive else rows[:-1]:
            totals.append(combine(totals[-1], row))
        return rearrange(lambda *xs: np.stack(xs, axis), *totals), totals[-1]

    return run


@rule(vector.OuterProduct, cost=3 * ARRAY_OP)
def outer_product(op: vector.OuterProduct, machine: Machine) -> Run:
    element, mask = op.result.type.element, enclosing_mask(op, machine)
    multiply, combine = combiner(machine, "mul", element), combiner(machine, op.kind, element)

    def run(lhs: Datum, rhs: Datum, *acc: Datum) -> Datum:
        product = multiply(lhs[:, None] if np.shape(rhs) else lhs, rhs)
        if not acc:
            return product
        result, active = combine(acc[0], product), mask()
        return result if active is None else choose(active, result, acc[0])

    return run


@rule(vector.Contract, cost=14 * ARRAY_OP)
def contract(op: vector.Contract, machine: Machine) -> Run:
    """The factors are first extended, with their sign, to the type of the accumulator."""
    element, maps = element_of(op.result.type), op.indexing_maps
    sizes = {
        loop: size
        for map, type in zip(maps, op.operand_types, strict=True)
        for loop, size in zip(map.positions, machine.shape(type), strict=True)
    }
    extents = tuple(sizes.get(loop, 1) for loop in range(maps[0].num_dims))
    axes = tuple(loop for loop in range(len(extents)) if loop not in maps[2].positions)
    extenders = [
        lift(machine, lambda x: x, [element_of(type)], element) for type in op.operand_types
    ]
    spreaders, collect = [spreader(machine, map) for map in maps], collector(maps[2])
    multiply, combine = combiner(machine, "mul", element), combiner(machine, op.kind, element)
    reduce = _masked_reducer(op, machine, op.kind, element)
    sum_products = contractor(machine, element)

    def run(*operands: Datum) -> Datum:
        rows = zip(spreaders, extenders, operands, strict=True)
        lhs, rhs, acc = (spread(extend(each), extents) for spread, extend, each in rows)
        if op.kind == "add" and not isinstance(op.parent, vector.Mask):
            total = sum_products(lhs, rhs, extents, axes)
        else:
            machine.meter.allocate(run, math.prod(extents), 8)
            total = reduce(expand(multiply(lhs, rhs), extents), axes)
        return collect(combine(acc, total))[()]

    return run
