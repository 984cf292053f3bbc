"""Which inputs a function is tried on, besides the first set."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from transformd.interpreter.executor.disturbance import holds_numbers
from transformd.interpreter.executor.faults import Fault
from transformd.interpreter.executor.inputs import Signs, Trial
from transformd.interpreter.executor.meter import DEFAULT_WORK, Meter
from transformd.interpreter.executor.sizes import (
    Template,
    awkward,
    downscaling,
    largest_tile,
    repair,
    replaced,
    untied,
)
from transformd.ir.core import DYNAMIC, I1, FloatType, MemRefType, Operation, Value
from transformd.ir.core.traits import ConstantLike, Elementwise
from transformd.ir.core.types import element_of
from transformd.ir.dialects.layouts import strided_layout
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.interfaces.subset import SubsetOp
from transformd.ir.interfaces.view_like import ViewLike

_SIGNS: tuple[Signs, ...] = ("negative", "mixed", "positive")
_CHOICE = re.compile(r"arith\.(max|min|cmp|and|or)|vector\..*reduction|func\.call|tf\.(Max|Relu)")
_MOST_SINGLED_OUT = 3
_MOST_UNTIED = 32
_LONGEST_SWEEP = 16
_SPECIALS = {
    "zeros": "with zeros",
    "infinities": "with infinities",
    "nans": "with NaNs",
    "all_lowest": "that are all infinite",
    "all_highest": "that are all infinite",
}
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


def other_signs(before: Operation, first: Trial, can_afford: Callable[[], bool]) -> Iterator[Trial]:
    """Inputs of one sign show what mixed ones hide, as with a maximum that is padded by 0."""
    is_needed = _has(before, _CHOICE)
    for signs in _SIGNS:
        if signs != first.signs and (is_needed or can_afford()):
            yield replace(first, signs=signs)


def other_sizes(
    before: Operation,
    after: Operation,
    template: Template,
    small: list[int],
    first: Trial,
    cost: int,
    meter: Meter,
    attempt: Callable[[Trial], object],
) -> Iterator[Trial]:
    """Sizes above two of any tile, then those that make loops trivial or leave no remainder.

    Last come sizes that are nearly equal, and then, for a branch on a partial tile, each small one.
    """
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
    for old in kinds if (factor := downscaling(before)) > 1 else ():
        if 3 * cost * two_tiles * factor < meter.left:
            yield from near(replaced(small, old, (two_tiles + 1) * factor + 1))
    growth = math.prod(new / max(old, 1) for old, new in zip(kinds, large, strict=True))
    if len(kinds) > 1 and cost * growth < min(meter.left, DEFAULT_WORK) // 8:
        yield from near([large[kinds.index(n)] for n in small])
    for sizes in islice(untied(small), _MOST_UNTIED):  # the original turns most of them down
        if 8 * cost < meter.left:
            yield replace(first, shapes=template.fill(sizes))
    sweep = range(2, min(two_tiles, _LONGEST_SWEEP)) if any(map(_branches, after.walk())) else ()
    if cost * len(kinds) * len(sweep) < min(meter.left, DEFAULT_WORK) // 16:
        for old, new in product(kinds, sweep):
            yield replace(first, shapes=template.fill(replaced(small, old, new)))


def _branches(op: Operation) -> bool:
    return len(op.successors) > 1 or (len(op.regions) > 1 and not LoopLike.of(op))


def other_layouts(before: Operation, first: Trial) -> Iterator[Trial]:
    """With gaps between the rows of each buffer whose type leaves that open."""
    types = before.regions[0].entry.argument_types
    layouts = (strided_layout(t) if isinstance(t, MemRefType) and t.layout else None for t in types)
    if free := [n for n, each in enumerate(layouts) if each and DYNAMIC in each.strides[:-1]]:
        yield replace(first, spaced=tuple(free))


def other_values(
    before: Sequence[Operation], after: Sequence[Operation], base: Trial
) -> Iterator[Trial]:
    """For what a few small values hide, likeliest first. A side is a function and its callees."""
    ops = [op for each in (*before, *after) for op in each.walk(expand=True)]
    chooses = any(_CHOICE.match(op.name) for op in ops)
    types = before[0].regions[0].entry.argument_types
    floats = [n for n, type in enumerate(types) if isinstance(element_of(type), FloatType)]
    lone = floats[:_MOST_SINGLED_OUT] if len(floats) > 1 else []
    if (
        chooses
    ):  # products that are all negative, or all positive, beside an accumulator that is too
        yield from (replace(base, signs="negative", opposite=n) for n in lone[:2])
    yield replace(base, special="zeros")
    # Flags such as `nnan` say that the original does not expect these.
    has_specials = floats and not any(
        set(getattr(op, "fastmath", None) or ()) - {"none"} for op in ops
    )
    # Winograd's algorithm subtracts what it has added, and so spreads an infinity over its tile.
    has_specials = has_specials and not any("winograd" in op.name for op in ops)
    if has_specials:
        yield from (replace(base, special=special) for special in ("infinities", "nans"))
    yield from orders([*before, *after], base)
    if chooses or any(_NARROWING.match(op.name) for op in ops):
        yield replace(base, spread="broad")
    if any(map(_multiplies_up, before)):
        yield replace(base, spread="near_one")
    if chooses:
        yield from (replace(base, signs="positive", opposite=n) for n in lone)
        yield from (replace(base, signs="negative", opposite=n) for n in lone[2:])
    if chooses and has_specials:
        for opposite in (None, *lone[:1]):
            yield replace(base, special="all_lowest", opposite=opposite)
            yield replace(base, special="all_highest", opposite=opposite)


def is_rearranged(before: Sequence[Operation], after: Sequence[Operation]) -> bool:
    """Whether two sides do the same to numbers, and differ only in indices and control flow."""
    return _arithmetic(before) == _arithmetic(after)


def _arithmetic(functions: Sequence[Operation]) -> Counter[object]:
    """Each op that makes a number, with what makes each of its operands."""
    return Counter(
        (*_kind(op), *(_kind(each.op) for each in op.operands if holds_numbers(each)))
        for function in functions
        for op in function.walk(expand=True)
        if any(map(_is_number, op.results)) and _kind(op) and ConstantLike not in op.traits
    )


def _is_number(value: Value) -> bool:
    """A test of indices does not count."""
    if value.type is I1 and value.op:
        return any(map(holds_numbers, value.op.operands))
    return holds_numbers(value)


def _kind(op: Operation | None) -> tuple[object, ...]:
    """What a loop, a block or a slice only hands on has no kind."""
    if op is None or op.regions or ViewLike.of(op):
        return ()
    if SubsetOp.of(op) and sum(map(holds_numbers, op.operands)) == 1:
        return ()
    types = (element_of(type) for type in op.result_types)
    is_exact = ConstantLike in op.traits or Elementwise in op.traits
    return op.name, frozenset(op.attributes.items() if is_exact else ()), *types


def orders(functions: Sequence[Operation], base: Trial) -> Iterator[Trial]:
    """A maximum hides most of its operands, so one that is lost shows only if it is the largest."""
    if any(_has(each, _CHOICE) for each in functions):
        yield from (replace(base, spread=spread) for spread in ("rising", "falling"))


def describe(trial: Trial) -> str:
    """What a message should add about the inputs."""
    if trial.spaced:
        return ", on buffers with gaps between their rows"
    return f", on inputs {_SPECIALS[trial.special]}" if trial.special else ""
