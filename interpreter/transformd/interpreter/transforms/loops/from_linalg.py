"""Writes out a linalg op on buffers as loops of loads and stores."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Literal

from transformd.interpreter.analysis.affine_composition import Applied, canonicalize
from transformd.interpreter.build.indices import as_value, index_constant
from transformd.interpreter.build.shapes import dim
from transformd.interpreter.transforms.loops.parallel import open_nest
from transformd.interpreter.transforms.loops.parts import apply_map
from transformd.interpreter.transforms.tiling.structured import StructuredTiling
from transformd.ir.core import INDEX, AffineMap, Block, IRMapping, MemRefType, Region, Value
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, linalg, memref, scf
from transformd.ir.rewrite import Point, Rewriter

LoopKind = Literal["for", "affine", "parallel"]


def indexes_only_buffers(op: linalg.Structured) -> bool:
    return all(
        isinstance(type, MemRefType) or type is argument.type
        for type, argument in zip(op.operand_types, op.payload.arguments, strict=True)
    )


def convert_to_loops(rewriter: Rewriter, op: linalg.Structured) -> list[scf.For]:
    """Replaces an op that indexes only buffers. Returns the loops, outermost first."""
    with rewriter.at(Point.before(op), op.location):
        sizes = StructuredTiling(op).domain(rewriter)
        loops = open_nest(
            rewriter, ([as_value(rewriter, each) for each in (0, size, 1)] for size in sizes)
        )
        point = [loop.induction_variable for loop in loops]

        def indices(map: AffineMap) -> list[Value]:
            return [apply_map(rewriter, map.with_results([each]), point) for each in map.results]

        _compute_point(rewriter, op, point, indices)
    rewriter.erase(op)
    return loops


def lower_to_loops(op: linalg.Structured, rewriter: Rewriter, *, kind: LoopKind) -> bool:
    """As `convert_to_loops`, as a pattern: the bounds come first, and no index is spelled twice."""
    if not op.has_buffer_semantics or not indexes_only_buffers(op):
        return False
    _fold_unit_indices(rewriter, op)
    sizes = _extents(rewriter, op)
    if kind == "affine":
        point = _open_affine_nest(rewriter, sizes)
    else:
        is_parallel = [kind == "parallel" and each == linalg.PARALLEL for each in op.iterators]
        point = _open_scf_nest(rewriter, sizes, is_parallel)

    def indices(map: AffineMap) -> list[Value]:
        return [
            apply_map(rewriter, *canonicalize(Applied(map.with_results([result]), point)))
            if loop is None
            else point[loop]
            for result, loop in zip(map.results, map.positions, strict=True)
        ]

    _compute_point(rewriter, op, point, indices, is_affine=kind == "affine")
    rewriter.erase(op)
    return True


def _fold_unit_indices(rewriter: Rewriter, op: linalg.Structured) -> None:
    """Nothing could tell later that the index of a loop that runs once is 0."""
    for inner in op.payload:
        if isinstance(inner, linalg.Index) and op.static_loop_ranges[inner.dim] == 1:
            rewriter.replace(inner, [index_constant(rewriter, 0)])


def _extents(rewriter: Rewriter, op: linalg.Structured) -> list[OpFoldResult]:
    """Sizes are read in the order of the operands, which need not be that of the loops."""
    sources = op.loop_sources
    read = {(n, axis): dim(rewriter, op.operands[n], axis) for n, axis in sorted(sources)}
    return [read[source] for source in sources]


def _open_scf_nest(
    rewriter: Rewriter, sizes: Sequence[OpFoldResult], is_parallel: Sequence[bool]
) -> list[Value]:
    """Neighbouring parallel loops share an `scf.parallel`."""
    if not sizes:
        return []
    zero = index_constant(rewriter, 0)
    uppers = [as_value(rewriter, sizes[0])]
    one = index_constant(rewriter, 1)
    uppers += [as_value(rewriter, size) for size in sizes[1:]]
    point: list[Value] = []
    for together, run in groupby(is_parallel):
        ends = uppers[len(point) : len(point) + len(list(run))]
        if together:
            count = len(ends)
            loop = scf.Parallel.empty(rewriter.location, [zero] * count, ends, [one] * count)
            rewriter.point = Point.end(rewriter.insert(loop).body.entry)
            rewriter.point = Point.before(rewriter.create(scf.Reduce))
            point += loop.induction_variables
        else:
            nest = open_nest(rewriter, [(zero, end, one) for end in ends])
            point += [each.induction_variable for each in nest]
    return point


def _open_affine_nest(rewriter: Rewriter, sizes: Sequence[OpFoldResult]) -> list[Value]:
    point = []
    for size in sizes:
        known, body = constant_int(size), Block([INDEX], rewriter.location)
        end = body.insert(affine.Yield.build(rewriter.location))
        rewriter.create(
            affine.For,
            lower_map=AffineMap.constant(0),
            upper_map=AffineMap.identity(1) if known is None else AffineMap.constant(known),
            upper_operands=[as_value(rewriter, size)] if known is None else [],
            step=1,
            outputs=[],
            body=Region([body]),
        )
        rewriter.point = Point.before(end)
        point += body.arguments
    return point


def _compute_point(
    rewriter: Rewriter,
    op: linalg.Structured,
    point: list[Value],
    indices: Callable[[AffineMap], list[Value]],
    *,
    is_affine: bool = False,
) -> None:
    body, mapping = op.payload, IRMapping()
    for argument, value, map in zip(body.arguments, op.operands, op.maps, strict=True):
        if not isinstance(value.type, MemRefType):
            mapping.values[argument] = value
        elif argument.uses:
            operands = [value, *indices(map)]
            load = (
                affine.Load(
                    operands, [argument.type], {"map": AffineMap.identity(len(map.results))}
                )
                if is_affine
                else memref.Load(operands, [argument.type])
            )
            mapping.values[argument] = rewriter.insert(load).results[0]
    for inner in body.without_terminator():
        if isinstance(inner, linalg.Index):
            mapping.values[inner.result] = point[inner.dim]
        else:
            rewriter.clone(inner, mapping)
    outputs = zip(body.terminator.operands, op.inits, op.maps[op.num_inputs :], strict=True)
    for element, buffer, map in outputs:
        operands = [mapping[element], buffer, *indices(map)]
        rewriter.insert(
            affine.Store(operands, (), {"map": AffineMap.identity(len(map.results))})
            if is_affine
            else memref.Store(operands)
        )
