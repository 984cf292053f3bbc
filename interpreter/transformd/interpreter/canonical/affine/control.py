"""Rules for `affine.for`, `affine.parallel` and `affine.if`."""

from __future__ import annotations

from itertools import groupby

from transformd.interpreter.analysis.affine_composition import (
    Applied,
    canonicalize,
    compose,
    compose_if_needed,
)
from transformd.interpreter.analysis.affine_ranges import drop_outdone_results
from transformd.interpreter.build.rules import folds, patterns
from transformd.interpreter.canonical.affine.arithmetic import fold_results
from transformd.ir.core import AffineMap, IntegerSet, Value
from transformd.ir.core.affine_expr import Constant
from transformd.ir.dialects import affine
from transformd.ir.rewrite import Point, Rewriter


@folds.on(affine.For)
def fold_for(op: affine.For, rewriter: Rewriter) -> list[Value] | bool:
    """Bounds take their simplest form, and a loop that computes nothing gives way to its inputs."""
    lower = Applied(op.lower_map, [*op.lower_operands])
    upper = Applied(op.upper_map, [*op.upper_operands])
    new_lower = _distinct(drop_outdone_results(_composed(_folded(lower, True)), greatest=True))
    new_upper = _distinct(_composed(drop_outdone_results(_folded(upper, False), greatest=False)))
    has_changed = (new_lower.map, new_upper.map) != (lower.map, upper.map)
    if has_changed:
        rewriter.update(
            op,
            lower_map=new_lower.map,
            lower_operands=new_lower.operands,
            upper_map=new_upper.map,
            upper_operands=new_upper.operands,
        )
    return _forwarded_values(op) or has_changed


def _folded(bound: Applied, is_lower: bool) -> Applied:
    results = fold_results(*bound)
    known = [each.value for each in results if isinstance(each, Constant)]
    if len(known) != len(results):
        return bound
    return Applied(AffineMap.constant(max(known) if is_lower else min(known)), [])


def _composed(bound: Applied) -> Applied:
    return canonicalize(compose(bound))


def _distinct(bound: Applied) -> Applied:
    results = [result for result, _ in groupby(bound.map.results)]
    return Applied(bound.map.with_results(results), bound.operands)


def _forwarded_values(op: affine.For) -> list[Value] | None:
    trips, body = op.trip_count, op.body.entry
    if trips == 0:
        return op.inits
    yielded = body.terminator.operands
    if body.first is not body.last or op.induction_variable in yielded:
        return None
    inits = dict(zip(op.iter_args, op.inits, strict=True))
    moved = [value for value, own in zip(yielded, op.iter_args, strict=True) if value is not own]
    if moved and (trips is None or (trips > 1 and any(value in inits for value in moved))):
        return None
    return [inits.get(value, value) for value in yielded]


@folds.on(affine.Parallel)
def compose_parallel_bounds(op: affine.Parallel, rewriter: Rewriter) -> bool:
    """The bounds absorb the `affine.apply` ops behind them."""
    lower = compose(Applied(op.lower_map, op.lower_operands))
    upper = compose(Applied(op.upper_map, op.upper_operands))
    inputs = lower.operands + upper.operands
    if (lower.map, upper.map, inputs) == (op.lower_map, op.upper_map, op.operands):
        return False
    rewriter.update(op, lower_map=lower.map, upper_map=upper.map, inputs=inputs)
    return True


@folds.on(affine.If)
def compose_condition(op: affine.If, rewriter: Rewriter) -> bool:
    """The condition absorbs the `affine.apply` ops behind it."""
    old = op.condition
    constraints = AffineMap(old.num_dims, old.num_symbols, old.constraints)
    map, inputs = compose_if_needed(Applied(constraints, op.operands))
    if map is constraints and inputs == op.operands:
        return False
    condition = IntegerSet(map.num_dims, map.num_symbols, map.results, old.equalities)
    rewriter.update(op, condition=condition, inputs=inputs)
    return True


@patterns.on(affine.If)
def drop_empty_else(op: affine.If, rewriter: Rewriter) -> bool:
    """if c {a} else {} -> if c {a}"""
    blocks = op.else_region.blocks
    if op.results or not blocks or blocks[0].first is not blocks[0].last:
        return False
    rewriter.erase_block(blocks[0])
    rewriter.modified(op)
    return True


@patterns.on(affine.If)
def inline_decided_branch(op: affine.If, rewriter: Rewriter) -> bool:
    """if (0 == 0) {a} else {b} -> a, and if (1 == 0) {a} else {b} -> b"""
    match op.condition.constraints, op.condition.equalities:
        case (Constant(0),), (True,):
            taken = op.then_region
        case (Constant(1),), (True,):
            taken = op.else_region
        case _:
            return False
    if not taken.blocks:
        rewriter.erase(op)
        return True
    terminator = taken.entry.terminator
    rewriter.inline_block(taken.entry, Point.before(op))
    rewriter.replace(op, terminator.operands)
    rewriter.erase(terminator)
    return True
