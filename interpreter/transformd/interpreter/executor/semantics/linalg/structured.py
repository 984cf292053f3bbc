"""Ops with indexing maps. The body runs on whole arrays, with an axis for each loop."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from transformd.interpreter.executor.buffers import Buffer
from transformd.interpreter.executor.faults import CannotRun, WrongSize
from transformd.interpreter.executor.indexing import collector, grids, map_evaluator, spreader
from transformd.interpreter.executor.meter import ARRAY_OP, SCALAR_OP
from transformd.interpreter.executor.reductions import ASSOCIATIVE, contractor, reducer
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.semantics.func import as_results
from transformd.interpreter.executor.semantics.linalg.in_order import in_loop_order, overlap_test
from transformd.interpreter.executor.semantics.tensor import is_pointwise
from transformd.interpreter.executor.stray_slices import StraySlice
from transformd.interpreter.executor.values import (
    Datum,
    Shape,
    assign,
    expand,
    point_in,
    rearrange,
    reshape,
)
from transformd.ir.core import Operation, Value, VectorType
from transformd.ir.core.types import element_of
from transformd.ir.dialects import linalg

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

Strategy = Callable[[list[Datum], Shape], list[Datum]]
"""From the operands' contents and the loops' extents to the new contents of the inits."""

_PRODUCT_FOR_SUM = {
    "arith.addf": "arith.mulf",
    "arith.addi": "arith.muli",
    "complex.add": "complex.mul",
}


@rule(linalg.Index, cost=SCALAR_OP, pointwise=True)
def index(op: linalg.Index, machine: Machine) -> Run:
    nest, loop = op.enclosing(linalg.Structured), op.dim
    return lambda: machine.values[nest][loop]


@rule(linalg.Structured, cost=6 * ARRAY_OP)
def structured(op: linalg.Structured, machine: Machine) -> Run:
    if any(isinstance(element_of(type), VectorType) for type in op.operand_types):
        raise CannotRun("works on vectors, where the executor expects scalars")
    if any(map.num_symbols for map in op.maps):
        raise CannotRun("has symbols in its indexing maps")
    extents_of, first_init = _measurer(op), op.num_inputs
    strategy = _reduce_at_once(op, machine) or _step_through(op, machine)
    # An init that is wholly overwritten is not read, which matters to the watch for races.
    is_read = [
        op.payload_uses(n) or (n >= first_init and not map.is_projected_permutation)
        for n, map in enumerate(op.maps)
    ]
    sources, must_keep_order = op.loop_sources, overlap_test(op)
    in_order = cache(lambda: in_loop_order(op, machine))

    def run(*operands: Datum) -> Datum:
        for each in operands:
            if type(each) is StraySlice and all(operands[n].shape[axis] for n, axis in sources):
                raise each.fault
        extents, inits = extents_of(operands), operands[first_init:]
        if 0 in extents:
            return as_results([machine.copy(op, each) for each in inits[: len(op.results)]])
        if not op.results and must_keep_order(operands):
            return in_order()(operands, extents)
        contents = [
            (each[...] if reads else each.data) if type(each) is Buffer else each
            for each, reads in zip(operands, is_read, strict=True)
        ]
        results = [
            machine.copy((op, n), each) for n, each in enumerate(strategy(contents, extents))
        ]
        if op.results:
            return as_results(results)
        for buffer, result in zip(inits, results, strict=True):
            buffer[...] = result
        return None

    return run


def _measurer(op: linalg.Structured) -> Callable[[Sequence[Datum]], Shape]:
    """Finds each loop's extent, which every axis that follows the loop alone must have."""
    sources = op.loop_sources
    followers = [
        (number, axis, loop)
        for number, map in enumerate(op.maps)
        for axis, loop in enumerate(map.positions)
        if loop is not None and (number, axis) != sources[loop]
    ]

    def measure(operands: Sequence[Datum]) -> Shape:
        extents = tuple([operands[number].shape[axis] for number, axis in sources])
        for number, axis, loop in followers:
            if (size := operands[number].shape[axis]) != extents[loop]:
                message = f"has {extents[loop]} iterations for axis {axis} of operand {number}"
                raise WrongSize(
                    f"{message}, whose size is {size}", size, extents[loop], (number, axis)
                )
        return extents

    return measure


def _uses_indices(op: linalg.Structured) -> bool:
    return any(isinstance(each, linalg.Index) for each in op.walk())


class _Accumulation(NamedTuple):
    """init = combine(init, term), where the term is one value or the product of two."""

    combine: Operation
    product: Operation | None
    factors: list[Value]


def _accumulation(init: Value, yielded: Value) -> _Accumulation | None:
    combine = yielded.op
    if not (combine and init.has_one_use and yielded.has_one_use and init in combine.operands):
        return None
    if combine.name.removeprefix("arith.") not in ASSOCIATIVE and combine.name != "complex.add":
        return None
    term = combine.operands[1 - combine.operands.index(init)]
    maker = term.op
    is_product = maker and maker.name == _PRODUCT_FOR_SUM.get(combine.name) and term.has_one_use
    if maker and is_product and maker.block is combine.block:
        return _Accumulation(combine, maker, list(maker.operands))
    return _Accumulation(combine, None, [term])


def _reduce_at_once(op: linalg.Structured, machine: Machine) -> Strategy | None:
    """For a body that only accumulates into its inits, with ops that may be reassociated."""
    block, first_init = op.payload, op.num_inputs
    init_maps = op.maps[first_init:]
    pairs = zip(block.arguments[first_init:], block.terminator.operands, strict=True)
    sums = [found for pair in pairs if (found := _accumulation(*pair))]
    reduces = all(map.is_projected_permutation and not map.is_permutation for map in init_maps)
    if not (sums and len(sums) == len(init_maps) and reduces and is_pointwise(block)):
        return None
    replaced = [each for found in sums for each in (found.combine, found.product)]
    rest = [each for each in block.without_terminator() if each not in replaced]
    body = machine.block(block, rest, [factor for found in sums for factor in found.factors])
    spreaders, uses_indices = [spreader(machine, map) for map in op.maps], _uses_indices(op)
    rows = [
        (
            _totaller(machine, found),
            len(found.factors),
            tuple(loop for loop in range(map.num_dims) if loop not in map.positions),
            machine.compile(found.combine)[0],
            collector(map),
        )
        for found, map in zip(sums, init_maps, strict=True)
    ]

    def run(contents: list[Datum], extents: Shape) -> list[Datum]:
        views = [spread(each, extents) for spread, each in zip(spreaders, contents, strict=True)]
        if uses_indices:
            machine.values[op] = grids(extents)
        factors = [_with_rank(each, len(extents)) for each in body(*views)]
        results = []
        for init, (total, count, axes, combine, collect) in zip(
            views[first_init:], rows, strict=True
        ):
            machine.meter.charge(8 * ARRAY_OP)
            results.append(collect(combine(init, total(*factors[:count], extents, axes))))
            del factors[:count]
        return results

    return run


def _with_rank(value: Datum, rank: int) -> Datum:
    """What does not vary over the loops at all is a scalar."""
    return value if np.shape(value) else reshape(value, (1,) * rank)


def _totaller(machine: Machine, found: _Accumulation) -> Run:
    type, name = found.combine.results[0].type, found.combine.name.removeprefix("arith.")
    if found.product:
        return contractor(machine, type)
    reduce = reducer(machine, "addf" if name == "complex.add" else name, type)

    def run(term: Datum, extents: Shape, axes: Shape) -> Datum:
        shape = tuple(extents[n] if n in axes else size for n, size in enumerate(term.shape))
        return reduce(expand(term, shape), axes)

    return run


def _step_through(op: linalg.Structured, machine: Machine) -> Strategy:
    """Steps in order through the loops that revisit an element, and takes the others at once."""
    block, first_init, loops = op.payload, op.num_inputs, range(len(op.iterators))
    init_maps, body = op.maps[first_init:], machine.block(block)
    can_spread = is_pointwise(block)
    stepped = [
        loop
        for loop in loops
        if not can_spread or any(loop not in map.positions for map in init_maps)
    ]
    spreaders, uses_indices = [spreader(machine, map) for map in op.maps], _uses_indices(op)
    if not stepped and all(map.is_permutation for map in init_maps):
        collectors = [collector(map) for map in init_maps]

        def at_once(contents: list[Datum], extents: Shape) -> list[Datum]:
            views = [spread(x, extents) for spread, x in zip(spreaders, contents, strict=True)]
            if uses_indices:
                machine.values[op] = grids(extents)
            pairs = zip(collectors, body(*views), strict=True)
            return [collect(expand(each, extents)) for collect, each in pairs]

        return at_once
    locators = [map_evaluator(map) for map in init_maps]

    def run(contents: list[Datum], extents: Shape) -> list[Datum]:
        count = math.prod(extents[loop] for loop in stepped)
        cost = 2 * ARRAY_OP * len(contents) + 10 * math.prod(extents) // count
        machine.meter.foresee(count * cost)
        machine.note_reduction(count)
        views = [
            spread(x, extents) for spread, x in zip(spreaders, contents[:first_init], strict=False)
        ]
        inits = [machine.copy((run, n), each) for n, each in enumerate(contents[first_init:])]
        free = iter(grids(tuple(extents[loop] for loop in loops if loop not in stepped)))
        indices = machine.values[op] = [0 if loop in stepped else next(free) for loop in loops]
        for point in machine.paced(product(*(range(extents[loop]) for loop in stepped)), count):
            machine.meter.charge(cost)
            for loop, position in zip(stepped, point, strict=True):
                indices[loop] = position
            pairs = zip(inits, locators, strict=True)
            places = [point_in(init.shape, locate(indices)) for init, locate in pairs]
            current = [init[place] for init, place in zip(inits, places, strict=True)]
            yielded = body(*(_at(view, indices) for view in views), *current)
            inits = [assign(*row) for row in zip(inits, places, yielded, strict=True)]
        return inits

    return run


def _at(view: Datum, indices: Sequence[Datum]) -> Datum:
    """Fixes the loops whose index is an integer."""
    index = tuple(
        min(position, size - 1) if type(position) is int else slice(None)
        for position, size in zip(indices, view.shape, strict=True)
    )
    return rearrange(lambda array: array[index], view)
