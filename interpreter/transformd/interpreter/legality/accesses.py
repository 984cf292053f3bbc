"""When two accesses to memory reach the same element."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from transformd.interpreter.analysis.aliases import Aliases, Overlap
from transformd.interpreter.analysis.formulas import (
    FALSE,
    TRUE,
    Formula,
    all_equal,
    all_of,
    any_of,
    at_most,
    equal,
    less,
)
from transformd.interpreter.analysis.linear_forms import Form, unknown
from transformd.interpreter.analysis.subsets import spans_of
from transformd.interpreter.analysis.value_bounds import BoundsReader, is_function_argument
from transformd.interpreter.legality.addresses import byte_of
from transformd.interpreter.legality.questions import path_to
from transformd.ir.core import DYNAMIC, AffineMap, MemRefType, Operation, Value
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import memref
from transformd.ir.dialects.layouts import strided_layout
from transformd.ir.interfaces.call import CallLike
from transformd.ir.interfaces.effects import Effect, effects_within
from transformd.ir.interfaces.view_like import ViewLike

_MOST_CALL_DEPTH = 6

Element = Sequence[Form] | None
"""The indices of an element, if they are known."""


class Access(NamedTuple):
    """An effect on one element, in the run of its op that `reader` describes."""

    effect: Effect
    reader: BoundsReader
    element: Element
    guard: Formula
    """What holds whenever it happens."""

    def __str__(self) -> str:
        at = self.effect.op.location.position
        return f"the {self.effect.kind} by '{self.effect.op.name}'" + (f" at {at}" if at else "")


def effects_of(aliases: Aliases, op: Operation, depth: int = 0) -> Iterator[Effect]:
    """Those that others can see. A call of a function that has none has none."""
    for effect in effects_within(op):
        call = CallLike.of(effect.op)
        callee = aliases.landmarks.callee(call) if call and depth < _MOST_CALL_DEPTH else None
        if callee and callee.regions[0].blocks:
            if callee not in aliases.has_effects:
                aliases.has_effects[callee] = True  # what a recursive function sees of itself
                inside = (op for block in callee.regions[0].blocks for op in block)
                found = (True for each in inside for _ in effects_of(aliases, each, depth + 1))
                aliases.has_effects[callee] = any(found)
            if not aliases.has_effects[callee]:
                continue
        if effect.kind != "allocate":
            yield effect


def access_of(reader: BoundsReader, effect: Effect, start: Operation | None) -> Access:
    """`start` is the op around it from which the way to it counts."""
    guards, target, subset = [path_to(reader, effect.op, start)], effect.target, effect.subset
    if not (isinstance(target, Value) and isinstance(target.type, MemRefType)):
        return Access(effect, reader, None, guards[0])
    sizes = reader.sizes(target)
    if subset is None:
        element = [_below(size) for size in sizes]
    else:
        element = [
            span.start + reader.combine("*", _below(span.size), span.stride)
            for span in spans_of(reader, subset)
        ]
        for index, size in zip(element, sizes, strict=True):
            guards += [at_most(0, index), less(index, size)]
    if not (subset and subset.is_exact):
        guards.append(reader.undecidable())
    return Access(effect, reader, element, all_of(guards))


def _below(size: Form) -> Form:
    return Form(0) if size.literal == 1 else unknown([Form(0)], [size - 1])


class Meetings:
    """For two runs of the regions of `scopes`. `same_run` says when the two are one."""

    def __init__(self, aliases: Aliases, scopes: Sequence[Operation], same_run: Formula) -> None:
        self.aliases, self.scopes, self.same_run = aliases, scopes, same_run

    def of(self, first: Access, second: Access) -> Formula:
        ours, theirs = ((each.reader, each.effect.target, each.element) for each in (first, second))
        return all_of([self._meet(ours, theirs, 0), first.guard, second.guard])

    def elements_in(self, buffer: Value | str | None, accesses: Sequence[Access]) -> list[Element]:
        """For accesses to `buffer` or its views. Two whose elements differ do not meet."""
        if (
            not (isinstance(buffer, Value) and isinstance(buffer.type, MemRefType))
            or repeats_elements(buffer)
            or (self._is_local(buffer) and self.aliases.origins(buffer) != {buffer})
        ):
            return [None] * len(accesses)
        return [dict(_beneath(a.reader, a.effect.target, a.element))[buffer] for a in accesses]

    def _is_local(self, buffer: Value | str | None) -> bool:
        return isinstance(buffer, Value) and any(op.defines_inside(buffer) for op in self.scopes)

    def _meet(self, first: _Place, second: _Place, depth: int) -> Formula:
        reader = first[0]
        if self.aliases.overlap(first[1], second[1]) == Overlap.NONE:
            return FALSE
        ours, theirs = dict(_beneath(*first)), dict(_beneath(*second))
        bottoms = next(reversed(ours)), next(reversed(theirs))
        for buffer, element in ours.items():
            is_local = self._is_local(buffer)
            is_fresh = is_local and self.aliases.origins(buffer) == {buffer}
            if buffer is not None and buffer in theirs and (is_fresh or not is_local):
                same = _same(reader, buffer, element, theirs[buffer])
                if None in (element, theirs[buffer]):
                    ends = byte_of(reader, ours), byte_of(second[0], theirs)
                    same = equal(ends[0], ends[1]) if ends[0] and ends[1] else same
                return all_of([same, self.same_run if is_fresh else TRUE])
        one, other = bottoms
        if not any(map(self._is_local, bottoms)) and self.aliases.take_turns(one, other):
            return FALSE
        if one is None or other is None or depth >= _MOST_CALL_DEPTH:
            return reader.undecidable()
        if not all(isinstance(each, str) or is_function_argument(each) for each in (one, other)):
            return reader.undecidable()
        return any_of(
            self._meet((caller, a, ours[one]), (caller, b, theirs[other]), depth + 1)
            for _, a, b in self.aliases.passed(one, other)
            for caller in [BoundsReader(is_thorough=True)]
        )


_Place = tuple[BoundsReader, Value | str | None, Element]


def _beneath(
    reader: BoundsReader, buffer: Value | str | None, element: Element
) -> Iterator[tuple[Value | str | None, Element]]:
    """The buffer and each that it is a view of, with where the element lies there."""
    yield buffer, element
    while isinstance(buffer, Value) and (view := ViewLike.of(buffer.op)):
        indexing = view.indexing(buffer)
        if indexing is None or element is None:
            element = None
        else:
            element = reader.results(indexing[0], [*element, *indexing[1]])
        buffer = view.source(buffer)
        yield buffer, element


def _same(reader: BoundsReader, buffer: Value | str, first: Element, second: Element) -> Formula:
    if first is None or second is None:
        is_resource = isinstance(buffer, str) and first is second
        return TRUE if is_resource else reader.undecidable()
    if isinstance(buffer, Value) and repeats_elements(buffer):
        return reader.undecidable()
    return all_equal(first, second)


def repeats_elements(buffer: Value) -> bool:
    """Whether its layout, or the op that gave it that, shows that two indices name one element."""
    type, op = buffer.type, buffer.op
    if not isinstance(type, MemRefType) or type.layout is None:
        return False
    if (layout := strided_layout(type)) is None:
        return not (isinstance(type.layout, AffineMap) and type.layout.is_permutation)
    strides: Sequence[int | None] = [None if by == DYNAMIC else by for by in layout.strides]
    sizes: Sequence[int | None] = [None if n == DYNAMIC else n for n in type.shape]
    if isinstance(op, memref.ReinterpretCast):
        strides, sizes = ([*map(constant_int, each)] for each in (op.strides, op.sizes))
    elif None in (*strides, *sizes) and (view := ViewLike.of(op)):
        source = view.source(buffer)
        return isinstance(source, Value) and repeats_elements(source)
    reach = 0
    pairs = zip(strides, sizes, strict=True)
    axes = [(abs(by), 2 if n is None else n) for by, n in pairs if by is not None]
    for stride, size in sorted(axes):
        if size > 1 and stride <= reach:
            return True
        reach += stride * max(size - 1, 0)
    return False
