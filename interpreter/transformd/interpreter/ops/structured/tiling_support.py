"""What the ops that tile share: finding a target's tiling, its risks, and reporting a refusal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from transformd.interpreter.engine import Step
from transformd.interpreter.engine.handles import ParamType
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.reordering import by_tiles, require_order
from transformd.interpreter.transforms.tiling import ForallOfTiles, Loops, Threads, Tiling
from transformd.interpreter.transforms.tiling.loops import ForNest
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


def require_legal_tiling(step: Step, tiling: Tiling[Any], loops: Loops) -> None:
    """States what makes a tiling right only for some ops or sizes."""
    loops.check(tiling.op, len(tiling.extents()))
    for loop, number in enumerate(loops.numbers):
        if isinstance(number, Value) and constant_int(number) is None:
            from transformd.interpreter.legality.extents import positive

            step.require(positive(tiling.op, number, f"{loops.number_name} #{loop}"))
    avoid_idle_threads(step, tiling, loops)
    is_concurrent, counts = isinstance(loops, ForallOfTiles), isinstance(loops, Threads)
    for loop, kind in enumerate(tiling.iterators() if is_concurrent else ()):
        if kind == linalg.REDUCTION and (constant_int(loops.number(loop)) or 0) > counts:
            message = f"tiling is not thread safe at axis #{loop}"
            advice = "that loop is a reduction: use `structured.tile_reduction_using_forall`"
            step.emit(Diagnostic("warning", message, tiling.op.location, help=advice))
        if kind == linalg.REDUCTION and not isinstance(tiling.op, linalg.Structured):
            _require_whole(step, tiling, loops, loop)
    cut = loops.cut(len(tiling.extents()))
    scaled = loops.scaled if isinstance(loops, ForNest) else ()
    key = by_tiles({n: loops.number(n) for n in cut}, scaled, counts=counts)
    require_order(step.rewriter, tiling.op, key, is_concurrent=is_concurrent and bool(cut))


def _require_whole(step: Step, tiling: Tiling[Any], loops: Loops, loop: int) -> None:
    from transformd.interpreter.legality.iteration_order import StaysWhole

    extents = tiling.extents()
    if (size := loops.steps(extents)[loop]) != 0:
        step.require(StaysWhole(tiling.op, loop, size, extents[loop]))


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
        elif not tiling.idles_when_empty(loop):
            from transformd.interpreter.transforms.tiling.empty_tiles import require_busy_threads

            require_busy_threads(step.rewriter, tiling, loop, loops.number(loop))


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
