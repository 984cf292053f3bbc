"""The conditions under which the iterations of loops may be interleaved."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from itertools import takewhile

from transformd.interpreter.analysis.formulas import (
    FALSE,
    TRUE,
    Formula,
    all_equal,
    all_of,
    at_most,
    equal,
    less,
    negation,
    precedes,
)
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.accesses import Access, Meetings
from transformd.interpreter.legality.conditions import Condition, Verdict
from transformd.interpreter.legality.dependences import Role, Search, Swaps, following
from transformd.interpreter.legality.facts import Facts
from transformd.ir.core import Operation
from transformd.ir.dialects import scf
from transformd.ir.interfaces.loop_like import ForLoop, LoopLike

_PLAINLY = "index the buffers by sums of the loop variables, with no index read from memory"


class _TwoIterations:
    """Any iteration of one loop, and any of another loop or of the same."""

    def __init__(self, search: Search, first: Operation, second: Operation) -> None:
        self.search, self.loops = search, (first, second)
        self.readers = [search.reader.another_run(loop) for loop in self.loops]
        self.points = [point_of(*pair) for pair in zip(self.readers, self.loops, strict=True)]

    def compare(self, swaps: Swaps, role: Role | None = None, *, keeps_updates_whole: bool) -> None:
        sides = [
            (reader, [*loop.regions[0].entry])
            for reader, loop in zip(self.readers, self.loops, strict=True)
        ]
        meetings = Meetings(self.search.aliases, self.loops, all_equal(*self.points))
        self.search.among(
            sides[0], sides[1], swaps, meetings, role=role, keeps_updates_whole=keeps_updates_whole
        )


def point_of(reader: BoundsReader, loop: Operation) -> list[Form]:
    model = LoopLike.of(loop)
    return [reader.form(each.variable) for each in (model.ranges() if model else None) or ()]


class Jammable(Condition):
    """That `factor` iterations of a loop may run each part of its body together."""

    way_out = _PLAINLY

    def __init__(self, loop: ForLoop, factor: int) -> None:
        super().__init__(loop, "no jammed iteration depends on one that it now overtakes")
        self.factor = factor
        self._parts: dict[Operation, int] = {}

    def decide(self, facts: Facts) -> Verdict:
        search, loop = Search(facts, self.op), LoopLike.of(self.op)
        pair = _TwoIterations(search, self.op, self.op)
        [[earlier], [later]], reader = pair.points, search.reader
        assert loop
        [counting] = loop.ranges() or ()
        step, start = reader.form(counting.step), reader.most(reader.results(*counting.lower))
        groups = [
            reader.combine("floordiv", at - start, step * self.factor) for at in (earlier, later)
        ]
        together = all_of([at_most(earlier + step, later), equal(*groups)])

        schedule = cache(self._schedule)

        def swaps(first: Access, second: Access) -> Formula:
            ours, theirs = (schedule(each.effect.op, each.reader) for each in (first, second))
            depth = min(len(ours), len(theirs))
            for at in range(
                0, depth, 2
            ):  # past the loops that they share, only the text orders them
                if ours[at] != theirs[at]:
                    depth = at + 1
                    break
            return all_of([together, precedes(theirs[:depth], ours[:depth])])

        def role(access: Access) -> tuple[Form, ...]:
            return tuple(schedule(access.effect.op, access.reader))

        pair.compare(swaps, role, keeps_updates_whole=True)
        return search.verdict

    def _schedule(self, access: Operation, reader: BoundsReader) -> list[Form]:
        """By turns, which part of a body the access is in, and the iteration if that is a loop."""
        found, loop = [], self.op
        while True:
            holder = loop.regions[0].entry.ancestor_of(access)
            assert holder
            if holder not in self._parts:
                self._number_parts(loop)
            found.append(Form(self._parts[holder]))
            if not isinstance(holder, type(self.op)):
                return found
            found += point_of(reader, loop := holder)

    def _number_parts(self, loop: Operation) -> None:
        """Each inner loop is a part, and so are the ops between two."""
        loops = 0
        for op in loop.regions[0].entry:
            is_loop = isinstance(op, type(self.op))
            self._parts[op] = 2 * loops + is_loop
            loops += is_loop


class Fusible(Condition):
    """That two loops over one range may become one where `source` is, `target`'s body first."""

    way_out = _PLAINLY

    def __init__(self, target: scf.CountedLoop, source: scf.CountedLoop) -> None:
        super().__init__(target, "the fused loops keep the order of their accesses to memory")
        self.source = source

    def decide(self, facts: Facts) -> Verdict:
        search, target = Search(facts, self.op), self.op
        leads = target.is_before(self.source)
        first, last = (target, self.source) if leads else (self.source, target)
        pair = _TwoIterations(search, first, last)
        ours, theirs = pair.points
        is_parallel = isinstance(target, scf.Forall)
        if is_parallel:
            order = negation(all_equal(ours, theirs)) if leads else TRUE
        else:
            order = precedes(theirs, ours, if_equal=not leads)
        pair.compare(lambda *_: order, keeps_updates_whole=not is_parallel)
        between = [*takewhile(lambda op: op is not last, following(first))]
        sides = [(search.reader.another_run(*ops), ops) for ops in ([target], between)]
        search.among(sides[not leads], sides[leads], lambda *_: TRUE)
        return search.verdict


class Pipelinable(Condition):
    """That each op of a loop may run `stages` iterations late, and the ops sorted by `offsets`."""

    way_out = _PLAINLY

    def __init__(
        self, loop: scf.For, stages: Mapping[Operation, int], offsets: Mapping[Operation, int]
    ) -> None:
        super().__init__(
            loop, "the overlapped iterations keep the order of their accesses to memory"
        )
        self.loop, self.stages, self.offsets = loop, stages, offsets

    def decide(self, facts: Facts) -> Verdict:
        search, body = Search(facts, self.op), self.loop.body.entry
        pair = _TwoIterations(search, self.op, self.op)
        [[earlier], [later]], step = pair.points, search.reader.form(self.loop.step)

        def swaps(first: Access, second: Access) -> Formula:
            one, other = (body.ancestor_of(each.effect.op) for each in (first, second))
            assert one and other
            if one is other:
                return FALSE
            was_before = (at_most if one.is_before(other) else less)(earlier, later)
            times = [
                [at + step * self.stages[op], Form(self.offsets[op])]
                for op, at in ((other, later), (one, earlier))
            ]
            return all_of([was_before, precedes(*times, if_equal=other.is_before(one))])

        def role(access: Access) -> tuple[int, int]:
            op = body.ancestor_of(access.effect.op)
            assert op
            return self.stages[op], self.offsets[op]

        pair.compare(swaps, role, keeps_updates_whole=False)
        return search.verdict
