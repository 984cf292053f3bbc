"""Repeats the body of a loop, so that one iteration does the work of several."""

from __future__ import annotations

from collections.abc import Callable

from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.canonical.scf.regions import is_bare
from transformd.interpreter.transforms.loops import affine_trips
from transformd.interpreter.transforms.loops.parts import (
    Sequential,
    apply_map,
    binary,
    continued,
    has_ordered_bounds,
    inline_if_short,
    inline_trips,
    literal,
    number,
    require_fits,
    require_forward,
    size_of,
)
from transformd.ir.core import AffineMap, Cloner, LimitExceeded, Value
from transformd.ir.core.affine_expr import Dim
from transformd.ir.dialects import affine, arith, scf
from transformd.ir.rewrite import Point, Rewriter

_OPS_PER_COUNTER = 3


def unroll(rw: Rewriter, loop: Sequential, factor: int) -> bool:
    """Leftover iterations go to a second loop. Returns False if all of them are left over."""
    if is_bare(loop.body.entry):
        return True
    with rw.at(Point.before(loop), loop.location):
        if isinstance(loop, affine.For):
            _unroll_affine(rw, loop, factor)
            return True
        require_forward(loop)
        lower, step = literal(loop, loop.lower_bound), literal(loop, loop.step)
        [trips] = trip_counts(loop)
        if lower is None or step is None or trips is None:
            _unroll_dynamic(rw, loop, factor)
            return True
        return _unroll_static(rw, loop, factor, range(lower, lower + trips * step, step), trips)


def reserve_copies(rw: Rewriter, loop: Sequential, factor: int) -> None:
    each = size_of(loop.body.entry.without_terminator()) + _OPS_PER_COUNTER
    rw.budget.reserve_ops(each * factor, loop.location)


def affine_offset(rw: Rewriter, variable: Value, offset: int) -> Value:
    return apply_map(rw, AffineMap(1, 0, (Dim(0) + offset,)), [variable])


def _unroll_affine(rw: Rewriter, loop: affine.For, factor: int) -> None:
    if factor > 1:
        has_remainder, step = affine_trips.needs_remainder(loop, factor), loop.step
        reserve_copies(rw, loop, factor)
        if has_remainder:
            affine_trips.split_remainder(rw, loop, factor)
        rw.update(loop, step=step * factor)
        _repeat(rw, loop, factor, lambda n: affine_offset(rw, loop.induction_variable, n * step))
    affine_trips.inline_if_single(rw, loop)


def _unroll_static(rw: Rewriter, loop: scf.For, factor: int, points: range, trips: int) -> bool:
    if factor == 1:
        inline_if_short(rw, loop)
        return True
    try:
        reserve_copies(rw, loop, factor)
    except LimitExceeded:
        factor = max(1, min(factor, trips))  # a factor that large means "all the way"
        reserve_copies(rw, loop, factor)
    (groups, left), step = divmod(trips, factor), loop.step
    if groups > 1:
        require_fits(loop, points.step * factor, "the unrolled step")
    split = number(rw, points[trips - left], step.type) if left else None
    stride = number(rw, points.step * factor, step.type)
    if split:
        inline_trips(rw, _split_at(rw, loop, split), left)
    rw.update(loop, step=stride)
    if groups:
        _repeat_counted(rw, loop, factor, step)
    inline_trips(rw, loop, groups)
    return groups > 0 or left <= 1


def _unroll_dynamic(rw: Rewriter, loop: scf.For, factor: int) -> None:
    lower, upper, step = loop.operands[:3]
    require_fits(loop, factor * (literal(loop, step) or 1), "the unrolled step")
    reserve_copies(rw, loop, factor)
    # A negative span is harmless only where the unsigned division leaves it as it is.
    if (loop.is_unsigned or literal(loop, step) != 1) and not has_ordered_bounds(loop):
        upper = binary(rw, arith.MaxUI if loop.is_unsigned else arith.MaxSI, upper, lower)
    span = binary(rw, arith.SubI, upper, lower)
    slack = binary(rw, arith.SubI, step, number(rw, 1, step.type))
    trips = binary(rw, arith.DivUI, binary(rw, arith.AddI, span, slack), step)
    group = number(rw, factor, step.type)
    left = binary(rw, arith.RemUI if loop.is_unsigned else arith.RemSI, trips, group)
    covered = binary(rw, arith.MulI, binary(rw, arith.SubI, trips, left), step)
    split = binary(rw, arith.AddI, lower, covered)
    stride = binary(rw, arith.MulI, step, group)
    _split_at(rw, loop, split)
    rw.update(loop, step=stride)
    _repeat_counted(rw, loop, factor, step)


def _split_at(rw: Rewriter, loop: scf.For, split: Value) -> scf.For:
    rest = continued(rw, loop)
    rw.update(rest, lower_bound=split)
    rw.update(loop, upper_bound=split)
    return rest


def _repeat_counted(rw: Rewriter, loop: scf.For, factor: int, step: Value) -> None:
    def counter(copy: int) -> Value:
        offset = binary(rw, arith.MulI, step, number(rw, copy, step.type))
        return binary(rw, arith.AddI, loop.induction_variable, offset)

    _repeat(rw, loop, factor, counter)


def _repeat(rw: Rewriter, loop: Sequential, factor: int, counter: Callable[[int], Value]) -> None:
    """Appends copies of the body. `counter` builds the induction variable of each."""
    body, variable = loop.body.entry, loop.induction_variable
    ops, end = body.without_terminator(), body.terminator
    carried = list(end.operands)
    with rw.at(Point.before(end)):
        for copy in range(1, factor):
            cloner = Cloner(zip(loop.iter_args, carried, strict=True))
            if variable.uses:
                cloner.values[variable] = counter(copy)
            for op in ops:
                rw.clone(op, cloner)
            carried = [cloner[value] for value in end.operands]
    rw.set_operands(end, carried)
