"""Converts between parallel and sequential loops."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from transformd.interpreter.build.indices import as_value
from transformd.interpreter.build.regions import splice
from transformd.ir.core import Value
from transformd.ir.dialects import scf
from transformd.ir.rewrite import Point, Rewriter


def open_nest(rewriter: Rewriter, ranges: Iterable[Sequence[Value]]) -> list[scf.For]:
    """Builds empty loops, and leaves the insertion point in the innermost.

    Each range is a lower bound, an upper bound and a step, and is asked for inside the loop before.
    """
    loops = []
    for lower, upper, step in ranges:
        loops.append(loop := rewriter.insert(scf.For.empty(rewriter.location, lower, upper, step)))
        rewriter.point = Point.end(loop.body.entry)
        rewriter.point = Point.before(rewriter.insert(scf.Yield()))
    return loops


def to_nested_fors(rewriter: Rewriter, loop: scf.CountedLoop) -> list[scf.For]:
    """Replaces a parallel loop with no results by an `scf.for` for each dimension."""
    with rewriter.at(Point.before(loop), loop.location):
        nest = open_nest(rewriter, zip(*_box(rewriter, loop), strict=True))
        splice(
            rewriter, loop.body.entry, rewriter.point, [each.induction_variable for each in nest]
        )
    rewriter.erase(loop)
    return nest


def forall_to_parallel(rewriter: Rewriter, loop: scf.Forall) -> scf.Parallel:
    """For a loop with no shared outputs. The mapping stays, as a discardable attribute."""
    with rewriter.at(Point.before(loop), loop.location):
        lowers, uppers, steps = _box(rewriter, loop)
        parallel = rewriter.insert(scf.Parallel.empty(loop.location, lowers, uppers, steps))
        rewriter.point = Point.end(parallel.body.entry)
        splice(rewriter, loop.body.entry, rewriter.point, parallel.induction_variables)
        rewriter.create(scf.Reduce)
    rewriter.set_attribute(parallel, "mapping", loop.attributes.get("mapping"))
    rewriter.erase(loop)
    return parallel


def _box(rewriter: Rewriter, loop: scf.CountedLoop) -> list[list[Value]]:
    rows = loop.lower_bounds, loop.upper_bounds, loop.steps
    return [[as_value(rewriter, entry) for entry in row] for row in rows]
