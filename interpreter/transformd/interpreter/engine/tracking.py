"""Keeps handles pointing at the right payload while a transform rewrites it."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine.bindings import TransformState
from transformd.interpreter.engine.step import Step
from transformd.ir.core import Operation, Value
from transformd.ir.core.traits import CastLike, ConstantLike
from transformd.ir.interfaces.reshaping import Reshaping
from transformd.ir.rewrite import Listener


class Tracker(Listener):
    """`steps` are the running transform ops, innermost last."""

    def __init__(self, bindings: TransformState, steps: list[Step]) -> None:
        self.bindings = bindings
        self.steps = steps

    def erasing(self, op: Operation) -> None:
        self.bindings.redirect(op, None)
        if self.bindings.has_value_handles:
            for value in op.results:
                self.bindings.redirect(value, None)

    def replacing(self, op: Operation, values: list[Value]) -> None:
        bindings = self.bindings
        if bindings.has_value_handles:
            for old, new in zip(op.results, values, strict=True):
                bindings.redirect(old, new)
        holders = bindings.holders(op)
        if not holders:
            return
        step = self.steps[-1]
        if any(handle in step.consumed for handle in holders):
            return
        if live := next(filter(self._is_live, holders), None):
            found = _stand_in(op, [value for value in values if value.op is not op])
            if isinstance(found, str):
                _report(step, op, values, live, found)
            else:
                bindings.redirect(op, found)

    def _is_live(self, handle: Value) -> bool:
        block = handle.block
        running = next((step.op for step in self.steps if step.op.block is block), None)
        if block is None or running is None:
            return bool(handle.uses)
        for user in handle.uses:
            place = block.ancestor_of(user)
            if user is not running and not (place and place.is_before(running)):
                return True
        return False


def _stand_in(op: Operation, values: Sequence[Value]) -> Operation | str:
    """The op that takes the place of `op`, or why there is none."""
    while True:
        definer = values[0].op if values else None
        if definer is None or any(value.op is not definer for value in values):
            return "replacement values belong to different ops"
        if CastLike in definer.traits:
            values = definer.operands
        elif definer.name == op.name or ConstantLike in definer.traits:
            return definer
        elif (reshaping := Reshaping.of(definer)) and reshaping.keeps_every_element():
            values = definer.operands[:1]
        else:
            return "ran out of suitable replacement values"


def _report(step: Step, op: Operation, values: Sequence[Value], handle: Value, why: str) -> None:
    if step.lost_track is None:
        step.lost_track = step.fail(
            "tracking listener failed to find replacement op during application of this "
            "transform op",
            "match the op again after this step, or add {transform.silence_tracking_failures}",
        )
        step.lost_track.note(why, step.op.location).note(
            "replacement is required because this handle must be updated", handle.location
        )
    step.lost_track.note(f"[{step.lost_count}] replaced op", op.location)
    for index, value in enumerate(values):
        step.lost_track.note(f"[{step.lost_count}] replacement value {index}", value.location)
    step.lost_count += 1
