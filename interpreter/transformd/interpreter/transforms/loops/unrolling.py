"""Repeats the body of a loop, so that one iteration does the work of several."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from transformd.interpreter.analysis.formulas import (
    FALSE,
    TRUE,
    Formula,
    all_of,
    any_of,
    at_most,
    less,
)
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.build.arithmetic import binary
from transformd.interpreter.build.regions import is_bare
from transformd.interpreter.legality.extents import Bounded, fits_type, provable
from transformd.interpreter.legality.judge import holds, require
from transformd.interpreter.transforms.loops import affine_trips
from transformd.interpreter.transforms.loops.parts import (
    apply_map,
    as_scf,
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
from transformd.ir.core import INDEX, AffineMap, IRMapping, LimitExceeded, Value
from transformd.ir.core.affine_expr import Dim
from transformd.ir.dialects import affine, arith, scf
from transformd.ir.interfaces.loop_like import ForLoop
from transformd.ir.rewrite import Point, Rewriter

_OPS_PER_COUNTER = 3


def unroll(rewriter: Rewriter, loop: ForLoop, factor: int) -> bool:
    """Leftover iterations go to a second loop. Returns False if all of them are left over."""
    if is_bare(loop.body.entry):
        return True
    with rewriter.at(Point.before(loop), loop.location):
        if isinstance(loop, affine.For):
            _unroll_affine(rewriter, loop, factor)
            return True
        loop = as_scf(loop)
        require_forward(loop)
        lower, step = literal(loop, loop.lower_bound), literal(loop, loop.step)
        [trips] = trip_counts(loop)
        if lower is None or step is None or trips is None:
            _unroll_dynamic(rewriter, loop, factor)
            return True
        return _unroll_static(
            rewriter, loop, factor, range(lower, lower + trips * step, step), trips
        )


def reserve_copies(rewriter: Rewriter, loop: ForLoop, factor: int) -> None:
    each = size_of(loop.body.entry.without_terminator()) + _OPS_PER_COUNTER
    rewriter.budget.reserve_ops(each * factor, loop.location)


def affine_offset(rewriter: Rewriter, variable: Value, offset: int) -> Value:
    return apply_map(rewriter, AffineMap(1, 0, (Dim(0) + offset,)), [variable])


def _unroll_affine(rewriter: Rewriter, loop: affine.For, factor: int) -> None:
    if factor > 1:
        has_remainder, step = affine_trips.needs_remainder(loop, factor), loop.step
        reserve_copies(rewriter, loop, factor)
        if has_remainder:
            affine_trips.split_remainder(rewriter, loop, factor)
        rewriter.update(loop, step=step * factor)
        _repeat(
            rewriter,
            loop,
            factor,
            lambda n: affine_offset(rewriter, loop.induction_variable, n * step),
        )
    affine_trips.inline_if_single(rewriter, loop)


def _unroll_static(
    rewriter: Rewriter, loop: scf.For, factor: int, points: range, trips: int
) -> bool:
    if factor == 1:
        inline_if_short(rewriter, loop)
        return True
    try:
        reserve_copies(rewriter, loop, factor)
    except LimitExceeded:
        factor = max(1, min(factor, trips))  # a factor that large means "all the way"
        reserve_copies(rewriter, loop, factor)
    (groups, left), step = divmod(trips, factor), loop.step
    if groups > 1:
        require_fits(loop, points.step * factor, "the unrolled step")
    split = number(rewriter, points[trips - left], step.type) if left else None
    stride = number(rewriter, points.step * factor, step.type)
    if split:
        inline_trips(rewriter, _split_at(rewriter, loop, split), left)
    rewriter.update(loop, step=stride)
    if groups:
        _repeat_counted(rewriter, loop, factor, step)
    inline_trips(rewriter, loop, groups)
    return groups > 0 or left <= 1


def _unroll_dynamic(rewriter: Rewriter, loop: scf.For, factor: int) -> None:
    lower, upper, step = loop.operands[:3]
    require_fits(loop, factor * (literal(loop, step) or 1), "the unrolled step")
    if step.type is not INDEX:
        _require_countable(rewriter, loop, factor)
    may_overshoot = not _has_room_past_end(rewriter, loop)
    reserve_copies(rewriter, loop, factor)
    # A negative span is harmless only where the unsigned division leaves it as it is.
    if (loop.is_unsigned or literal(loop, step) != 1) and not has_ordered_bounds(loop):
        upper = binary(rewriter, arith.MaxUI if loop.is_unsigned else arith.MaxSI, upper, lower)
    span = binary(rewriter, arith.SubI, upper, lower)
    slack = binary(rewriter, arith.SubI, step, number(rewriter, 1, step.type))
    trips = binary(rewriter, arith.DivUI, binary(rewriter, arith.AddI, span, slack), step)
    group = number(rewriter, factor, step.type)
    left = binary(rewriter, arith.RemUI if loop.is_unsigned else arith.RemSI, trips, group)
    covered = binary(rewriter, arith.MulI, binary(rewriter, arith.SubI, trips, left), step)
    if may_overshoot:
        covered = binary(rewriter, arith.MinUI, covered, span)
    split = binary(rewriter, arith.AddI, lower, covered)
    stride = binary(rewriter, arith.MulI, step, group)
    _split_at(rewriter, loop, split)
    rewriter.update(loop, step=stride)
    _repeat_counted(rewriter, loop, factor, step)


def _has_room_past_end(rewriter: Rewriter, loop: scf.For) -> bool:
    """Whether the step that leaves the loop is sure not to wrap."""
    type = loop.step.type
    if type is INDEX or literal(loop, loop.step) == 1:
        return True

    def statement(reader: BoundsReader) -> Formula:
        _, upper, step = reader.forms(loop.operands[:3])
        is_read_right = at_most(0, upper) if loop.is_unsigned else TRUE
        past = fits_type(upper + step - 1, type, is_unsigned=loop.is_unsigned)
        return all_of([is_read_right, past])

    return holds(rewriter, provable(loop, f"the loop's last step fits '{type}'", statement))


def _require_countable(rewriter: Rewriter, loop: scf.For, factor: int) -> None:
    type = loop.step.type

    def statement(reader: BoundsReader) -> tuple[Formula, Sequence[Form]]:
        lower, upper, step = reader.forms(loop.operands[:3])
        stride = fits_type(step * factor, type)
        if loop.is_unsigned:
            return all_of([at_most(0, step), stride]), ()
        is_clamped = literal(loop, loop.step) != 1
        span = any_of([fits_type(upper - lower, type), less(upper, lower) if is_clamped else FALSE])
        return all_of([span, stride]), ()

    claim = f"the loop's range and its unrolled step fit '{type}'"
    require(rewriter, Bounded(loop, claim, statement, f"one of them wraps in '{type}'"))


def _split_at(rewriter: Rewriter, loop: scf.For, split: Value) -> scf.For:
    rest = continued(rewriter, loop)
    rewriter.update(rest, lower_bound=split)
    rewriter.update(loop, upper_bound=split)
    return rest


def _repeat_counted(rewriter: Rewriter, loop: scf.For, factor: int, step: Value) -> None:
    def counter(copy: int) -> Value:
        offset = binary(rewriter, arith.MulI, step, number(rewriter, copy, step.type))
        return binary(rewriter, arith.AddI, loop.induction_variable, offset)

    _repeat(rewriter, loop, factor, counter)


def _repeat(
    rewriter: Rewriter, loop: ForLoop, factor: int, counter: Callable[[int], Value]
) -> None:
    """Appends copies of the body. `counter` builds the induction variable of each."""
    body, variable = loop.body.entry, loop.induction_variable
    ops, end = body.without_terminator(), body.terminator
    carried = list(end.operands)
    with rewriter.at(Point.before(end)):
        for copy in range(1, factor):
            mapping = IRMapping(zip(loop.iter_args, carried, strict=True))
            if variable.uses:
                mapping.values[variable] = counter(copy)
            for op in ops:
                rewriter.clone(op, mapping)
            carried = [mapping[value] for value in end.operands]
    rewriter.set_operands(end, carried)
