"""Counts the iterations of an `affine.for`, and splits off those that fill no whole group."""

from __future__ import annotations

from math import gcd

from transformd.interpreter.analysis.affine_composition import Applied, compose, concatenate
from transformd.interpreter.analysis.bounds import provably_ordered
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.loops.parts import continued, inline_affine_trip
from transformd.ir.core.affine_expr import Constant
from transformd.ir.dialects import affine
from transformd.ir.rewrite import Rewriter


def lower_of(loop: affine.For) -> Applied:
    return Applied(loop.lower_map, list(loop.lower_operands))


def upper_of(loop: affine.For) -> Applied:
    return Applied(loop.upper_map, list(loop.upper_operands))


def _counts(loop: affine.For) -> Applied | None:
    """The trip count that each upper bound allows, if there is just one lower bound."""
    if len(loop.lower_map.results) != 1:
        return None
    map, operands = concatenate([upper_of(loop), lower_of(loop)])
    *uppers, lower = map.results
    spans = compose(Applied(map.with_results(upper - lower for upper in uppers), operands))
    counts = [span.ceildiv(loop.step) for span in spans.map.results]
    return Applied(spans.map.with_results(counts), spans.operands)


def constant_trips(loop: affine.For) -> int | None:
    counts = _counts(loop)
    results = counts.map.results if counts else ()
    known = [each.value for each in results if isinstance(each, Constant)]
    return max(0, min(known)) if known and len(known) == len(results) else None


def inline_if_single(rewriter: Rewriter, loop: affine.For) -> None:
    if constant_trips(loop) == 1:
        inline_affine_trip(rewriter, loop)


def needs_remainder(loop: affine.For, factor: int) -> bool:
    """Whether `factor` may not divide the trip count. Refuses if the rest cannot be split off."""
    trips, counts = constant_trips(loop), _counts(loop)
    if trips is not None and trips < factor:
        raise CannotApply(f"the factor {factor} exceeds the trip count: use at most {trips}")
    if counts and gcd(*(each.known_divisor for each in counts.map.results)) % factor == 0:
        return False
    if not counts or len(counts.map.results) != 1:
        raise CannotApply(
            f"a bound is a min or a max, and {factor} may not divide the trip count, so the "
            "remaining iterations have no affine bound"
        )
    return True


def split_remainder(rewriter: Rewriter, loop: affine.For, factor: int) -> None:
    """Ends `loop` at a multiple of `factor` iterations, and runs the rest behind it."""
    counts, lower = _counts(loop), lower_of(loop)
    assert counts
    map, operands = concatenate([lower, counts])
    start, count = map.results
    end = start + (count - count % factor) * loop.step
    split = compose(Applied(map.with_results([end]), operands))
    # With its bounds the wrong way round, the loop would be split below its start.
    is_ordered = provably_ordered(lower, upper_of(loop))
    resume = split if is_ordered else compose(concatenate([split, lower]))
    rest = continued(rewriter, loop)
    rewriter.update(rest, lower_map=resume.map, lower_operands=resume.operands)
    inline_if_single(rewriter, rest)
    rewriter.update(loop, upper_map=split.map, upper_operands=split.operands)
