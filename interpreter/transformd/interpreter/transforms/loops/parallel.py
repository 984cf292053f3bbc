"""Converts between parallel and sequential loops."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from transformd.interpreter.canonical.indices import as_value
from transformd.interpreter.canonical.scf.regions import splice
from transformd.ir.core import Value
from transformd.ir.dialects import scf
from transformd.ir.rewrite import Point, Rewriter


def open_nest(rw: Rewriter, ranges: Iterable[Sequence[Value]]) -> list[scf.For]:
    """Builds empty loops, and leaves the insertion point in the innermost.

    Each range is a lower bound, an upper bound and a step, and is asked for inside the loop before.
    """
    loops = []
    for lower, upper, step in ranges:
        loops.append(loop := rw.insert(scf.For.empty(rw.location, lower, upper, step)))
        rw.point = Point.end(loop.body.entry)
        rw.point = Point.before(rw.create(scf.Yield))
    return loops


def to_nested_fors(rw: Rewriter, loop: scf.CountedLoop) -> list[scf.For]:
    """Replaces a parallel loop with no results by an `scf.for` for each dimension."""
    with rw.at(Point.before(loop), loop.location):
        nest = open_nest(rw, zip(*_box(rw, loop), strict=True))
        splice(rw, loop.body.entry, rw.point, [each.induction_variable for each in nest])
    rw.erase(loop)
    return nest


def forall_to_parallel(rw: Rewriter, loop: scf.Forall) -> scf.Parallel:
    """For a loop with no shared outputs. The mapping stays, as a discardable attribute."""
    with rw.at(Point.before(loop), loop.location):
        lowers, uppers, steps = _box(rw, loop)
        parallel = rw.insert(scf.Parallel.empty(loop.location, lowers, uppers, steps))
        rw.point = Point.end(parallel.body.entry)
        splice(rw, loop.body.entry, rw.point, parallel.induction_variables)
        rw.create(scf.Reduce)
    rw.set_attribute(parallel, "mapping", loop.attributes.get("mapping"))
    rw.erase(loop)
    return parallel


def _box(rw: Rewriter, loop: scf.CountedLoop) -> list[list[Value]]:
    rows = loop.lower_bounds, loop.upper_bounds, loop.steps
    return [[as_value(rw, entry) for entry in row] for row in rows]
