"""Moves the first iteration of a loop, or a last one that is partial, to a loop of its own."""

from __future__ import annotations

from transformd.interpreter.analysis.affine_composition import Applied, compose
from transformd.interpreter.analysis.bounds import LastStep, provably_le
from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.build.arithmetic import binary
from transformd.interpreter.build.rules import create_folded
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.loops.parts import (
    apply_to_symbols,
    carried_positions,
    continued,
    fits,
    has_ordered_bounds,
    literal,
    number,
    require_forward,
)
from transformd.interpreter.transforms.loops.simplification import decide_extremum
from transformd.ir.core import INDEX, AffineMap, Value
from transformd.ir.core.affine_expr import Constant, Symbol
from transformd.ir.dialects import affine, arith, scf
from transformd.ir.rewrite import Point, Rewriter

_LOWER, _UPPER, _STEP = map(Symbol, range(3))
_OVERHANG = (_UPPER - _LOWER) % _STEP


def peel_last(rewriter: Rewriter, loop: scf.For) -> scf.For:
    """Ends `loop` after its last whole step, and returns a new loop for what remains."""
    require_forward(loop)
    _require_overhang(loop)
    lower, upper, step = loop.operands[:3]
    with rewriter.at(Point.before(loop), loop.location):
        resume = split = _last_whole_step(rewriter, loop)
        if not has_ordered_bounds(loop):  # else the remainder would start below `lower`, and run
            resume = binary(
                rewriter, arith.MaxUI if loop.is_unsigned else arith.MaxSI, split, lower
            )
    rest = continued(rewriter, loop)
    rewriter.update(rest, lower_bound=resume)
    rewriter.update(loop, upper_bound=split)
    for part in () if loop.is_unsigned else (loop, rest):
        fact = LastStep(part.induction_variable, upper, step, fits=part is loop)
        for user in part.induction_variable.users:
            if isinstance(user, affine.Extremum):
                decide_extremum(rewriter, user, fact)
    return rest


def _require_overhang(loop: scf.For) -> None:
    lower, upper, step = (literal(loop, value) for value in loop.operands[:3])
    if lower is not None and upper is not None and step is not None:
        divides = (upper - lower) % step == 0
    else:
        overhang = compose(Applied(AffineMap(0, 3, (_OVERHANG,)), loop.operands[:3]))
        divides = step == 1 or overhang.map.results == (Constant(0),)
    if divides:
        raise CannotApply("the step already divides the loop's range, so no iteration is partial")


def _last_whole_step(rewriter: Rewriter, loop: scf.For) -> Value:
    bounds = lower, upper, step = loop.operands[:3]
    low, high, stride = (literal(loop, value) for value in bounds)
    if low is not None and high is not None and stride is not None:
        end = high - (high - low) % stride  # which only an empty loop can put below its type
        return number(rewriter, end if fits(loop, end) else low, step.type)
    if step.type is INDEX and not loop.is_unsigned:
        return apply_to_symbols(rewriter, _UPPER - _OVERHANG, bounds)
    if not has_ordered_bounds(loop):
        upper = binary(rewriter, arith.MaxUI if loop.is_unsigned else arith.MaxSI, upper, lower)
    overhang = binary(rewriter, arith.RemUI, binary(rewriter, arith.SubI, upper, lower), step)
    return binary(rewriter, arith.SubI, upper, overhang)


def _after_first_step(rewriter: Rewriter, loop: scf.For, trips: int | None) -> tuple[Value, Value]:
    """Where the other iterations start, and where the first ends: it runs only if the loop did."""
    lower, upper, step = loop.operands[:3]
    low, stride = literal(loop, lower), literal(loop, step)
    second = None if low is None or stride is None else low + stride
    if trips is None and step.type is not INDEX and (second is None or not fits(loop, second)):
        top = binary(rewriter, arith.MaxUI if loop.is_unsigned else arith.MaxSI, upper, lower)
        short = binary(rewriter, arith.MinUI, step, binary(rewriter, arith.SubI, top, lower))
        end = binary(rewriter, arith.AddI, lower, short)  # which cannot wrap, as a whole step can
        return end, end
    if second is not None or step.type is not INDEX:
        split = create_folded(rewriter, arith.AddI, lhs=lower, rhs=step)
    else:
        split = apply_to_symbols(rewriter, Symbol(0) + Symbol(1), [lower, step])
    if trips is None and (loop.is_unsigned or not provably_le(split, upper)):
        return split, binary(
            rewriter, arith.MinUI if loop.is_unsigned else arith.MinSI, split, upper
        )
    return split, split


def peel_first(rewriter: Rewriter, loop: scf.For) -> scf.For:
    """Starts `loop` one step later, and returns a new loop for its first iteration."""
    require_forward(loop)
    [trips] = trip_counts(loop)
    if trips is not None and trips <= 1:
        raise CannotApply(f"the loop runs {'once' if trips else 'never'}, so nothing would remain")
    with rewriter.at(Point.before(loop), loop.location):
        split, end = _after_first_step(rewriter, loop, trips)
        first = rewriter.clone(loop)
    rewriter.update(first, upper_bound=end)
    rewriter.update(loop, lower_bound=split)
    for position, result in zip(carried_positions(loop), first.results, strict=True):
        rewriter.set_operand(loop, position, result)
    return first
