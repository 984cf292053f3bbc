"""Patterns of scf.forall and scf.parallel."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.build.casts import uncast
from transformd.interpreter.build.indices import as_value
from transformd.interpreter.build.regions import only_op, replace_some, shed_attributes, splice
from transformd.interpreter.build.rules import patterns
from transformd.interpreter.build.shapes import insert_slice
from transformd.interpreter.canonical.scf.casts import retype_carried
from transformd.ir.core import Value
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import scf, tensor
from transformd.ir.rewrite import Point, Rewriter

_RANGE = ("lower_bounds", "upper_bounds", "steps")


def _updates(loop: scf.Forall) -> list[tuple[int, tensor.ParallelInsertSlice]]:
    """Each update, after the number of the output that it writes."""
    rank = loop.rank
    return [
        (update.dest.index - rank, update)
        for update in loop.in_parallel.body.entry
        if isinstance(update, tensor.ParallelInsertSlice)
    ]


@patterns.on(scf.Forall)
def share_uncast_tensors(op: scf.Forall, rewriter: Rewriter) -> bool:
    """forall(cast(x)) -> cast(forall(x)), where x has the more static type"""
    sources = {lane: source for lane, out in enumerate(op.shared_outs) if (source := uncast(out))}
    if not sources:
        return False
    updates, arguments = _updates(op), op.region_outs
    shed_attributes(op)
    retype_carried(rewriter, op, sources)
    for lane, update in updates:
        rewriter.set_operand(update, 1, arguments[lane])
    return True


@patterns.on(scf.Forall)
def inline_constant_bounds(op: scf.Forall, rewriter: Rewriter) -> bool:
    """A bound or step that is a constant becomes a literal."""
    if len(op.operands) == len(op.results):
        return False
    folded = {field: tuple(map(as_mixed, getattr(op, field))) for field in _RANGE}
    if all(entries == getattr(op, field) for field, entries in folded.items()):
        return False
    rewriter.update(op, **folded)
    return True


@patterns.on(scf.Forall)
def drop_idle_outputs(op: scf.Forall, rewriter: Rewriter) -> bool:
    """An output that nothing writes, or whose result is unused, is its init throughout."""
    updates, outs, arguments = _updates(op), op.shared_outs, op.region_outs
    written = {lane for lane, _ in updates}
    idle: dict[int, Value | None] = {
        lane: out
        for lane, out in enumerate(outs)
        if lane not in written or not op.results[lane].uses
    }
    if not idle:
        return False
    for lane, update in updates:
        if lane in idle:
            rewriter.erase(update)
    for lane in idle:
        rewriter.replace_uses(arguments[lane], outs[lane])
    kept = [lane for lane in range(len(outs)) if lane not in idle]
    rewriter.set_arguments(
        op.body.entry, op.induction_variables + [arguments[lane] for lane in kept]
    )
    rewriter.update(op, shared_outs=[outs[lane] for lane in kept])
    shed_attributes(op)
    replace_some(rewriter, op, idle)
    return True


@patterns.on(scf.Forall, scf.Parallel)
def drop_trivial_dimensions(op: scf.Forall | scf.Parallel, rewriter: Rewriter) -> bool:
    """A dimension of no trip leaves the inits; one of one trip is its lower bound."""
    if isinstance(op, scf.Forall) and op.mapping:
        return False
    trips = trip_counts(op)
    kept = [axis for axis, count in enumerate(trips) if count != 1]
    if 0 in trips:
        rewriter.replace(op, op.inits)
    elif not kept:
        inline_only_iteration(rewriter, op)
    elif len(kept) < len(trips):
        variables, carried = op.induction_variables, op.iter_args
        for variable, lower, count in zip(variables, op.lower_bounds, trips, strict=True):
            if count == 1:
                rewriter.replace_uses(variable, as_value(rewriter, lower))
        rewriter.set_arguments(op.body.entry, [variables[axis] for axis in kept] + carried)
        if isinstance(op, scf.Parallel):
            shed_attributes(op)
        rewriter.update(op, **{each: _pick(getattr(op, each), kept) for each in _RANGE})
    else:
        return False
    return True


def _pick(entries: Sequence[OpFoldResult], axes: list[int]) -> list[OpFoldResult]:
    return [entries[axis] for axis in axes]


def inline_only_iteration(rewriter: Rewriter, loop: scf.Forall | scf.Parallel) -> None:
    """Replaces a loop that runs once by its body."""
    body, here, results = loop.body.entry, Point.before(loop), loop.inits
    end = body.terminator
    with rewriter.at(here, loop.location):
        lowers = [as_value(rewriter, lower) for lower in loop.lower_bounds]
        if isinstance(loop, scf.Forall):
            updates = _updates(loop)
            rewriter.inline_block(body, here, lowers + results)
            for lane, update in updates:
                box = update.offsets, update.sizes, update.strides
                results[lane] = insert_slice(rewriter, update.source, results[lane], *box)
        else:
            rewriter.inline_block(body, here, lowers)
            for lane, reduction in enumerate(end.regions):
                pair = results[lane], end.operands[lane]
                [results[lane]] = splice(rewriter, reduction.entry, here, pair)
    rewriter.erase(end)
    rewriter.replace(loop, results)


@patterns.on(scf.Forall)
def pin_single_trip_variables(op: scf.Forall, rewriter: Rewriter) -> bool:
    """The variable of a one-trip dimension, kept for its mapping, is its lower bound."""
    changed = False
    dimensions = zip(op.induction_variables, op.lower_bounds, trip_counts(op), strict=True)
    for variable, lower, count in dimensions:
        if count == 1 and variable.uses:
            rewriter.replace_uses(variable, as_value(rewriter, lower))
            changed = True
    return changed


@patterns.on(scf.Parallel)
def merge_nested_parallel(op: scf.Parallel, rewriter: Rewriter) -> bool:
    """parallel(i) { parallel(j) { f } } -> parallel(i, j) { f }, for a box with no reductions"""
    body = op.body.entry
    inner = only_op(body, scf.Parallel)
    if not inner or op.results or inner.results:
        return False
    if any(value.block is body for value in inner.operands):
        return False
    lowers, uppers, steps = (getattr(op, each) + getattr(inner, each) for each in _RANGE)
    merged = rewriter.insert(scf.Parallel.empty(op.location, lowers, uppers, steps))
    variables = merged.induction_variables
    for old, new in zip(body.arguments, variables, strict=False):
        rewriter.replace_uses(old, new)
    rewriter.inline_block(inner.body.entry, Point.end(merged.body.entry), variables[op.rank :])
    rewriter.replace(op, [])
    return True
