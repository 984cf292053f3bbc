"""Writes out a linalg op on buffers as loops of loads and stores."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from transformd.interpreter.build.indices import as_value
from transformd.interpreter.transforms.loops.parallel import open_nest
from transformd.interpreter.transforms.loops.parts import apply_map
from transformd.interpreter.transforms.tiling.structured import StructuredTiling
from transformd.ir.core import AffineMap, IRMapping, MemRefType, Value
from transformd.ir.dialects import affine, linalg, memref, scf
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

        def bounds() -> Iterator[list[Value]]:  # each loop's are built inside the one before
            for size in sizes:
                yield [as_value(rewriter, each) for each in (0, size, 1)]

        loops = open_nest(rewriter, bounds())
        point = [loop.induction_variable for loop in loops]

        def indices(map: AffineMap) -> list[Value]:
            return [apply_map(rewriter, map.with_results([each]), point) for each in map.results]

        compute_point(rewriter, op, point, indices)
    rewriter.erase(op)
    return loops


def compute_point(
    rewriter: Rewriter,
    op: linalg.Structured,
    point: list[Value],
    indices: Callable[[AffineMap], list[Value]],
    *,
    is_affine: bool = False,
) -> None:
    """Builds one iteration. `indices` builds the results of a map at `point`."""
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
