"""The one tiling driver: it builds the loops, and asks the op for a tile inside them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from transformd.interpreter.analysis.constants import constant_int
from transformd.interpreter.canonical.indices import affine_min, as_value
from transformd.interpreter.canonical.shapes import insert_slice
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling.interface import Box, Tile, Tiling
from transformd.ir.core import AffineMap, Operation, Value
from transformd.ir.core.affine_expr import Dim, Symbol
from transformd.ir.core.dominance import Dominance
from transformd.ir.define import Mixed
from transformd.ir.dialects import arith, scf
from transformd.ir.rewrite import Point, Rewriter

_CLIPPED_SIZE = AffineMap(1, 2, (Symbol(0) - Dim(0), Symbol(1)))


class Nest(NamedTuple):
    """`loops` are outermost first, and `results` stand for those of the op that was tiled."""

    tile: Tile
    loops: Sequence[Operation]
    results: Sequence[Value]


def tile(
    rw: Rewriter,
    tiling: Tiling[Any],
    sizes: Sequence[Mixed],
    interchange: Sequence[int] = (),
    scalable: Sequence[int] = (),
) -> Nest:
    """Builds a loop for each size that is not 0, in front of the op, which is left in place.

    `sizes` are in the op's own order of loops; `interchange` then orders the new ones. A number
    that `scalable` marks is multiplied by `vector.vscale`.
    """
    rank = len(tiling.iterators())
    sizes = [*sizes, *[0] * (rank - len(sizes))]
    order = _loop_order(interchange, rank)
    _check_sizes(tiling.op, sizes)
    tiling.check(sizes)
    rw.set_before(tiling.op)
    extents = tiling.domain(rw)
    for number, (size, is_scalable) in enumerate(zip(sizes, scalable, strict=False)):
        if is_scalable and isinstance(size, int) and size:
            sizes[number] = _times_vscale(rw, size)
    into = tiling.destinations(rw)
    cut = [loop for loop in order if constant_int(sizes[loop]) != 0]
    if not cut:
        copy = rw.clone(tiling.op)
        return Nest(Tile(copy, copy.results, ()), (), copy.results)
    with rw.at(rw.point):
        loops = _build_loops(rw, [extents[n] for n in cut], [sizes[n] for n in cut], into)
        offsets: list[Mixed] = [0] * rank
        for number, loop in zip(cut, loops, strict=True):
            offsets[number] = loop.induction_variable
            extents[number] = _tile_size(rw, offsets[number], extents[number], sizes[number])
        box, into = Box(offsets, extents), loops[-1].iter_args
        made = tiling.tile(rw, box, into)
        boxes = [tiling.result_box(rw, number, box) for number in range(len(into))]
        parts = zip(made.values, into, boxes, strict=True)
        _close_loops(rw, loops, [insert_slice(rw, part, whole, *at) for part, whole, at in parts])
    return Nest(made, loops, loops[0].results)


def _times_vscale(rw: Rewriter, size: int) -> Value:
    from transformd.ir.dialects import vector  # few schedules need it

    factor = as_value(rw, size)
    return rw.create(arith.MulI, lhs=factor, rhs=rw.create(vector.VScale).result).result


def _loop_order(interchange: Sequence[int], rank: int) -> list[int]:
    order = [*interchange, *range(len(interchange), rank)][:rank]
    if sorted(order) != list(range(rank)):
        raise CannotApply(
            f"interchange {list(interchange)} is not a permutation of the op's {rank} loops: "
            f"name each of 0 to {rank - 1} once"
        )
    return order


def _check_sizes(op: Operation, sizes: Sequence[Mixed]) -> None:
    for number, size in enumerate(sizes):
        if (constant_int(size) or 0) < 0:
            raise CannotApply(
                f"tile size #{number} is {constant_int(size)}: give a positive size, or 0 to "
                "leave that loop whole"
            )
        if isinstance(size, Value) and not Dominance().is_available(size, op):
            raise CannotApply(f"tile size #{number} is not defined before the op that it tiles")


def _build_loops(
    rw: Rewriter, extents: Sequence[Mixed], steps: Sequence[Mixed], inits: Sequence[Value]
) -> list[scf.For]:
    """Leaves the insertion point in the innermost loop."""
    bounds = [[as_value(rw, n) for n in row] for row in ([0] * len(steps), extents, steps)]
    loops = []
    for lower, upper, step in zip(*bounds, strict=True):
        loop = rw.insert(scf.For.empty(rw.location, lower, upper, step, inits))
        rw.point, inits = Point.end(loop.body.entry), loop.iter_args
        loops.append(loop)
    return loops


def _close_loops(rw: Rewriter, loops: Sequence[scf.For], values: Sequence[Value]) -> None:
    for loop in reversed(loops):
        rw.point = Point.end(loop.body.entry)
        rw.create(scf.Yield, values=values)
        values = loop.results


def _tile_size(rw: Rewriter, offset: Mixed, extent: Mixed, size: Mixed) -> Mixed:
    """The size of the tile at `offset`: the last one may be partial."""
    whole, step = constant_int(extent), constant_int(size)
    if step == 1 or (step and whole is not None and whole % step == 0):
        return size
    return affine_min(rw, _CLIPPED_SIZE, [offset, as_value(rw, extent), size])
