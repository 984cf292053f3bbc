"""The one tiling driver: it opens the loops, and asks the op for a tile inside them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from transformd.interpreter.transforms.tiling.interface import Box, Tile, Tiling
from transformd.interpreter.transforms.tiling.loops import ForNest, Loops
from transformd.ir.core import Value
from transformd.ir.dialects import scf
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.rewrite import Rewriter


class Nest(NamedTuple):
    """`loops` are outermost first, and `results` stand for those of the op that was tiled."""

    tile: Tile
    loops: Sequence[scf.CountedLoop]
    results: Sequence[Value]


def check_tiling(tiling: Tiling[Any], loops: Loops) -> None:
    extents = tiling.extents()
    loops.cut(len(extents))
    loops.check(tiling.op, len(extents))
    steps = loops.steps(extents)
    tiling.check(steps)
    if isinstance(loops, ForNest):
        tiling.check_in_sequence(steps)


def tile(rewriter: Rewriter, tiling: Tiling[Any], loops: Loops) -> Nest:
    """Builds the loops in front of the op, which is left in place."""
    check_tiling(tiling, loops)
    rewriter.set_before(tiling.op)
    into = [] if isinstance(tiling.op, DestinationStyle) else tiling.destinations(rewriter)
    origin, extents = tiling.origin(rewriter), tiling.domain(rewriter)
    loops.measure(rewriter, extents)
    into = into or tiling.destinations(rewriter)
    if not loops.cut(len(extents)):
        copy = rewriter.clone(tiling.op)
        return Nest(Tile(copy, copy.results, ()), (), copy.results)
    with rewriter.at(rewriter.point):
        box = loops.open(rewriter, Box([origin] * len(extents), extents), into)
        made = tiling.tile(rewriter, box, loops.ops[-1].iter_args)
        loops.close(
            rewriter, made.values, [tiling.result_box(rewriter, n, box) for n in range(len(into))]
        )
    return Nest(made, loops.ops, loops.ops[0].results)
