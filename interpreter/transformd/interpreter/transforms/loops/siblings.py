"""Merges two loops over one range."""

from __future__ import annotations

from typing import NamedTuple

from transformd.interpreter.build.regions import splice
from transformd.interpreter.legality.judge import require
from transformd.interpreter.legality.loop_order import Fusible
from transformd.interpreter.transforms.loops.parts import allow_regrouped_updates
from transformd.ir.core import Operation, Value
from transformd.ir.dialects import scf
from transformd.ir.rewrite import Point, Rewriter

_UNFUSABLE = "operations cannot be fused"


class Obstacle(NamedTuple):
    op: Operation
    message: str
    help: str | None = None


def obstacle_to_fusing(target: Operation, source: Operation) -> Obstacle | None:
    if target is source:
        return Obstacle(source, "target and source need to be different loops")
    if target.block is not source.block:
        return Obstacle(source, "target and source are not in the same block")
    if found := _obstacle_to_moving(target, source):
        return found
    if reason := _mismatch(target, source):
        return Obstacle(target, _UNFUSABLE, reason)
    return None


def _obstacle_to_moving(target: Operation, source: Operation) -> Obstacle | None:
    block, wanted = source.block, "should be properly dominated by source"
    assert block
    if target.is_before(source):
        places = (block.ancestor_of(user) for value in target.results for user in value.uses)
        if any(place and not source.is_before(place) for place in places):
            help = "the fused loop stands where the source does, which is too late for that user"
            return Obstacle(target, f"user of results of target {wanted}", help)
        return None

    def comes_late(value: Value) -> bool:
        return value.op is not None and value.block is block and not value.op.is_before(source)

    help = "the fused loop stands where the source does, before that value exists"
    if any(map(comes_late, target.operands)):
        return Obstacle(target, f"operands of target {wanted}", help)
    for user in target.walk():
        if any(map(comes_late, user.operands)):
            return Obstacle(user, f"values used inside regions of target {wanted}", help)
    return None


def _mismatch(target: Operation, source: Operation) -> str | None:
    if isinstance(target, scf.For) and isinstance(source, scf.For):
        if (target.operands[:3], target.is_unsigned) != (source.operands[:3], source.is_unsigned):
            return "the bounds and steps must be the same values: `apply_cse` merges equal ones"
    elif isinstance(target, scf.Forall) and isinstance(source, scf.Forall):
        fields = ("lower_bounds", "upper_bounds", "steps", "mapping")
        if field := next((f for f in fields if getattr(target, f) != getattr(source, f)), None):
            return f"the loops differ in their {field.replace('_', ' ')}"
    else:
        return "both must be scf.for, or both scf.forall"
    return None


def fuse_siblings(
    rewriter: Rewriter, target: scf.CountedLoop, source: scf.CountedLoop
) -> Operation:
    """Replaces both by one loop in the place of `source`. The target's body and results lead."""
    if target.effects():
        require(rewriter, Fusible(target, source))
        for each in (target, source) if isinstance(target, scf.For) else ():
            allow_regrouped_updates(rewriter, each)
    inits, count = [*target.inits, *source.inits], len(target.results)
    fused: scf.CountedLoop
    if isinstance(source, scf.Forall):
        box = source.lower_bounds, source.upper_bounds, source.steps
        fused = scf.Forall.empty(source.location, *box, inits, source.mapping)
    else:
        assert isinstance(source, scf.For)
        range = source.lower_bound, source.upper_bound, source.step
        fused = scf.For.empty(source.location, *range, inits, is_unsigned=source.is_unsigned)
        fused.body.entry.insert(scf.Yield.build(source.location))
    with rewriter.at(Point.after(source)):
        rewriter.insert(fused)
    end = fused.body.entry.terminator
    for loop, lanes in ((target, slice(count)), (source, slice(count, None))):
        if isinstance(loop, scf.Forall):
            for update in loop.in_parallel.updates:
                rewriter.move(update, Point.end(end.regions[0].entry))
        arguments = [*fused.induction_variables, *fused.iter_args[lanes]]
        yielded = splice(rewriter, loop.body.entry, Point.before(end), arguments)
        rewriter.set_operands(end, [*end.operands, *yielded])
        rewriter.replace(loop, fused.results[lanes])
    return fused
