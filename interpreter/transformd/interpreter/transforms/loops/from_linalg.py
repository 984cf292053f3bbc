"""Writes out a linalg op on buffers as loops of loads and stores."""

from __future__ import annotations

from transformd.interpreter.build.indices import as_value
from transformd.interpreter.transforms.loops.parallel import open_nest
from transformd.interpreter.transforms.loops.parts import apply_map
from transformd.interpreter.transforms.tiling.structured import StructuredTiling
from transformd.ir.core import AffineMap, IRMapping, MemRefType, Value
from transformd.ir.dialects import linalg, memref, scf
from transformd.ir.rewrite import Point, Rewriter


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
        _compute_point(rewriter, op, [loop.induction_variable for loop in loops])
    rewriter.erase(op)
    return loops


def _compute_point(rewriter: Rewriter, op: linalg.Structured, point: list[Value]) -> None:
    def indices(map: AffineMap) -> list[Value]:
        return [apply_map(rewriter, map.with_results([result]), point) for result in map.results]

    body, mapping = op.payload, IRMapping()
    for argument, value, map in zip(body.arguments, op.operands, op.maps, strict=True):
        if not isinstance(value.type, MemRefType):
            mapping.values[argument] = value
        elif argument.uses:
            load = memref.Load([value, *indices(map)], [argument.type])
            mapping.values[argument] = rewriter.insert(load).results[0]
    for inner in body.without_terminator():
        if isinstance(inner, linalg.Index):
            mapping.values[inner.result] = point[inner.dim]
        else:
            rewriter.clone(inner, mapping)
    outputs = zip(body.terminator.operands, op.inits, op.maps[op.num_inputs :], strict=True)
    for element, buffer, map in outputs:
        rewriter.insert(memref.Store([mapping[element], buffer, *indices(map)]))
