"""Which inputs a function is tried on, besides the first set."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from transformd.interpreter.executor.faults import Fault
from transformd.interpreter.executor.inputs import Signs, Spread, Trial
from transformd.interpreter.executor.meter import DEFAULT_WORK, Meter
from transformd.interpreter.executor.sizes import Template, awkward, largest_tile, repair, replaced
from transformd.ir.core import Operation

_SIGNS: tuple[Signs, ...] = ("negative", "mixed", "positive")
_CHOICE = re.compile(r"arith\.(max|min|cmp|and|or)|vector\..*reduction|func\.call|tf\.(Max|Relu)")
_NARROWING = re.compile(r"arith\.(trunc|.*tofp|fpto|index_cast|sh|max|min)")


def _has(function: Operation, name: re.Pattern[str]) -> bool:
    return any(name.match(op.name) for op in function.walk(expand=True))


def _multiplies_up(function: Operation) -> bool:
    """Whether some product has a factor that may be an earlier product."""
    return any(
        op.name in ("arith.mulf", "arith.muli")
        and op.parent is not function
        and any(user is op.block.terminator for user in op.results[0].users)
        and any(operand.op is None for operand in op.operands)
        for op in function.walk(expand=True)
        if op.block
    )


def other_signs(before: Operation, first: Trial, cost: int, meter: Meter) -> Iterator[Trial]:
    """Inputs of one sign show what mixed ones hide, as with a maximum that is padded by 0."""
    is_needed = _has(before, _CHOICE)
    for signs in _SIGNS:
        if signs != first.signs and (is_needed or 3 * cost < meter.left):
            meter.foresee(cost)
            yield replace(first, signs=signs)


def other_sizes(
    after: Operation,
    template: Template,
    small: list[int],
    first: Trial,
    cost: int,
    meter: Meter,
    attempt: Callable[[Trial], object],
) -> Iterator[Trial]:
    """Sizes above two of any tile, then those that make loops trivial or leave no remainder."""
    if not template.holes:
        return

    def near(sizes: list[int]) -> Iterator[Trial]:
        with suppress(Fault):
            fitted = repair(template, sizes, first.signs, attempt)
            yield replace(first, shapes=template.fill(fitted))

    kinds = list(dict.fromkeys(small))
    two_tiles = 2 * largest_tile(after)  # the offset of the first tile is 0, whatever its formula
    large = awkward(max(two_tiles, *small), len(kinds))
    # One size at a time is large, which keeps the work near that of a few tiles.
    for old, new in zip(kinds, large, strict=True):
        yield from near(replaced(small, old, new))
    yield from (
        replace(first, shapes=template.fill(sizes))
        for trivial in (1, 0)
        for sizes in ([trivial] * len(small), *(replaced(small, n, trivial) for n in kinds))
        if 3 * cost < meter.left
    )
    for old in kinds if two_tiles > 2 else ():  # no remainder
        if 3 * cost * two_tiles < meter.left:
            yield from near(replaced(small, old, two_tiles))
    growth = math.prod(new / max(old, 1) for old, new in zip(kinds, large, strict=True))
    if len(kinds) > 1 and cost * growth < min(meter.left, DEFAULT_WORK) // 8:
        yield from near([large[kinds.index(n)] for n in small])


def other_spreads(before: Operation, after: Operation) -> list[Spread]:
    """For what a few small values hide: a long maximum, a clamp, a lost bit, a long product."""
    chooses = _has(before, _CHOICE)
    wanted: dict[Spread, bool] = {
        "rising": chooses,
        "falling": chooses,
        "broad": chooses or _has(before, _NARROWING) or _has(after, _NARROWING),
        "near_one": _multiplies_up(before),
    }
    return [spread for spread, is_wanted in wanted.items() if is_wanted]
