"""What the ops that tile share: finding a target's tiling, its risks, and reporting a refusal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from transformd.interpreter.analysis.interference import INDEPENDENT, iterations_may_interfere
from transformd.interpreter.engine import Step
from transformd.interpreter.engine.handles import ParamType
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.tiling import ForallOfTiles, Loops, Threads, Tiling
from transformd.ir.core import INDEX, Diagnostic, Operation, Value
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import linalg


@contextmanager
def refusals(step: Step, op: Operation, verb: str = "tile") -> Iterator[None]:
    """Makes a refusal a definite failure that gives the reason."""
    try:
        yield
    except CannotApply as reason:
        raise step.abort(f"cannot {verb} '{op.name}': {reason}").note(
            "target op", op.location
        ) from None


def untileable(op: Operation) -> str:
    return f"'{op.name}' cannot be tiled: match a linalg op or a tensor.pad"


def report_risks(step: Step, tiling: Tiling[Any], loops: Loops) -> None:
    """Warns of, and records as promises, what makes a tiling right only for some ops or sizes."""
    extents = tiling.extents()
    steps = loops.steps(extents)
    summed = [n for n, kind in enumerate(tiling.iterators()) if kind == linalg.REDUCTION]
    avoid_idle_threads(step, tiling, loops)
    promise_independence(step, tiling.op)
    if isinstance(loops, ForallOfTiles):
        for loop in summed:
            if (constant_int(loops.number(loop)) or 0) > isinstance(loops, Threads):
                message = f"tiling is not thread safe at axis #{loop}"
                advice = "that loop is a reduction: use `structured.tile_reduction_using_forall`"
                step.emit(Diagnostic("warning", message, tiling.op.location, help=advice))
            if steps[loop] != 0:
                step.promise(f"the threads that share reduction loop {loop} do not race")
        if isinstance(op := tiling.op, linalg.Structured):
            for loop in loops.cut(len(extents)):
                if any(loop not in map.positions for map in op.maps[op.num_inputs :]):
                    step.promise(f"the threads along loop {loop} write different elements")
        return
    summed = [loop for loop in summed if extents[loop] != 1]
    outer = [loop for loop in loops.cut(len(extents)) if loop in summed and steps[loop] != 0]
    if outer != summed[: len(outer)] or any(steps[loop] != 1 for loop in outer[:-1]):
        promise_any_order(step, tiling.op)


def avoid_idle_threads(step: Step, tiling: Tiling[Any], loops: Loops) -> None:
    """Where a thread with no work would take a slice out of bounds, starts fewer if it can."""
    if not isinstance(loops, Threads):
        return
    for loop, extent in enumerate(tiling.extents()):
        if tiling.allows_empty_tile(loop) or not loops.may_idle(loop, extent):
            continue
        if busy := loops.busy_count(loop, extent):
            loops.numbers[loop] = busy
            step.hint(
                "idle-threads",
                f"loop {loop} has work for only {busy} threads, so it gets that many",
                "the others would take slices out of bounds",
            )
        else:
            step.promise(f"every thread along loop {loop} gets some of its iterations")


def promise_independence(step: Step, op: Operation) -> None:
    """For an op whose iterations now run in another order."""
    if isinstance(op, linalg.Structured) and iterations_may_interfere(op):
        step.promise(INDEPENDENT)


def promise_any_order(step: Step, op: Operation) -> None:
    """For an op whose reduction loops now run in another order."""
    if isinstance(op, linalg.Structured) and not isinstance(op, linalg.Named):
        from transformd.interpreter.transforms.tiling.combiners import is_regroupable

        if not is_regroupable(op):
            step.promise("the reduction gives the same result in any order")


def shared_numbers(step: Step, entries: Sequence[OpFoldResult]) -> list[OpFoldResult]:
    """A list that serves every target, so each handle in it stands for one number."""
    return [_one_number(step, each) if isinstance(each, Value) else each for each in entries]


def _one_number(step: Step, handle: Value) -> OpFoldResult:
    count = len(step.payload(handle))
    if count != 1 and isinstance(handle.type, ParamType):
        raise step.abort(
            "requires exactly one parameter associated",
            f"it holds {count}; write `*(%sizes)` to spread a list over the loops",
        )
    if count != 1:
        raise step.fail("handle must be mapped to exactly one payload op").note(
            f"mapped to {count} payload ops", handle.location
        )
    return numbers_in(step, handle)[0]


def numbers_in(step: Step, handle: Value) -> list[OpFoldResult]:
    """The integers of a param, or the index values that a handle leads to."""
    if isinstance(handle.type, ParamType):
        return [step.integer(param, handle) for param in step.params(handle)]
    numbers: list[OpFoldResult] = []
    for each in step.payload(handle):
        values = [each] if isinstance(each, Value) else each.results
        if [value.type for value in values] != [INDEX]:
            raise step.fail("payload op must have exactly 1 index result").note(
                f"has {len(values)} results", each.location
            )
        numbers += values
    return numbers
