"""The condition under which a structured op's iterations may run in another order, or at once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

from transformd.interpreter.analysis.accumulations import atomic_kind, init_kind
from transformd.interpreter.analysis.aliases import Overlap
from transformd.interpreter.analysis.formulas import (
    TRUE,
    Formula,
    all_equal,
    all_of,
    at_most,
    negation,
    precedes,
)
from transformd.interpreter.analysis.linear_forms import Form, unknown
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.accesses import Access, Meetings, access_of, repeats_elements
from transformd.interpreter.legality.conditions import (
    ASSUMED,
    PROVED,
    Condition,
    Verdict,
    refuted,
    unverified,
)
from transformd.interpreter.legality.dependences import Search
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.models.bounds.linalg import iteration, loop_extents
from transformd.ir.core import DYNAMIC, AffineMap, Operation
from transformd.ir.dialects import linalg
from transformd.ir.interfaces.effects import Effect, is_buffer

Point = Sequence[Form]
Key = Callable[[BoundsReader, Point, Point], Point]
"""Takes the extents of the loops, and an iteration."""
Regrouping = Literal["at once", "through copies", "in any order"]


@dataclass(frozen=True)
class Reordering:
    """Iterations now run in the order of their keys, and those of one key in their old order.

    With no `key`, every read comes before every write, and nothing else is known.
    """

    key: Key | None = None
    is_concurrent: bool = False
    """Whether different keys run at once."""
    is_exact: bool = True
    """False if the step reorders less than this says."""


REGROUPINGS: dict[Regrouping, Reordering] = {
    "at once": Reordering(),
    "through copies": Reordering(is_exact=False),
    "in any order": Reordering(lambda reader, extents, point: point, True, is_exact=False),
}


class Reorderable(Condition):
    """Reductions may be regrouped. A `parallel` loop is believed, unless it is provably not one."""

    def __init__(self, op: linalg.Structured, how: Reordering, *, of_inits: bool = True) -> None:
        """Without `of_inits`, the step itself takes care of the iterations that share an init."""
        is_threaded = how.is_concurrent and how.is_exact
        claim = "no iteration depends on one that now runs after it"
        super().__init__(op, "no two threads depend on each other" if is_threaded else claim)
        self.nest, self.how, self.of_inits = op, how, of_inits
        if is_threaded:
            self.way_out = (
                "`structured.tile_reduction_using_forall` spreads a reduction over threads"
            )
            self.kind = "race"

    def decide(self, facts: Facts) -> Verdict:
        op = self.nest
        revisited = [n for n in op.init_positions() if self.of_inits and self._is_ordered(n)]
        if not revisited and not touches_memory(op):
            return PROVED
        runs = _TwoIterations(Search(facts, op), op, self.how)
        for number in revisited:
            if (verdict := self._of_init(runs, number)) is not None:
                return verdict
        return runs.through_memory()

    def _is_ordered(self, number: int) -> bool:
        """Whether two iterations may reach one element of an init, in an order that matters."""
        op, map = self.nest, self.nest.maps[number]
        if map.is_permutation:
            return False
        if self.how.is_concurrent:
            return not map.is_projected_permutation or self._is_shared(map)
        if op.body.is_implied or init_kind(op, number - op.num_inputs):
            return False
        # The last iteration of a box is the last in every order.
        return op.payload_uses(number) or not map.is_projected_permutation

    def _is_shared(self, map: AffineMap) -> bool:
        """False where each thread plainly has elements of its own."""
        assert self.how.key
        reader = BoundsReader(is_thorough=True)
        point, other = (iteration(reader.another_run(self.nest), self.nest) for _ in range(2))
        other = [(point if n in map.positions else other)[n] for n in range(len(point))]
        extents = loop_extents(reader, self.nest)
        return self.how.key(reader, extents, point) != self.how.key(reader, extents, other)

    def _of_init(self, runs: _TwoIterations, number: int) -> Verdict | None:
        op = self.nest
        found = runs.search.question.search(runs.meet_in_init(number), *runs.first, *runs.second)
        if found == "impossible":
            return None
        init = f"init #{number - op.num_inputs}"
        if isinstance(found, str):
            return unverified(f"two iterations may update one element of {init}")
        first, second = ([*map(found.of, point)] for point in (runs.first, runs.second))
        meeting = f"iterations {first} and {second} update one part of {init}"
        if self.how.is_concurrent:
            return refuted(f"{meeting}, in different threads{found.inputs}")
        from transformd.interpreter.legality.scalar_bodies import commutes, order_witness

        if example := order_witness(op, number):
            return refuted(f"{meeting} in the other order{found.inputs}, and {example}")
        if commutes(op, runs.search.question.facts.solver):
            return None
        return unverified(f"{meeting} in the other order, and the body is no plain reduction")


class IsParallel(Reorderable):
    """For a step that only takes the op at its word. It is believed unless it is provably wrong."""

    def __init__(self, op: linalg.Structured, key: Key) -> None:
        super().__init__(op, Reordering(key, is_concurrent=True))
        self.way_out = "mark the loop as a reduction, or write to another buffer"

    def decide(self, facts: Facts) -> Verdict:
        verdict = super().decide(facts)
        return ASSUMED if verdict.outcome == "unverified" else verdict


class KeepsOrder(Condition):
    """That each element of an init takes in its terms in the old order."""

    def __init__(self, op: linalg.Structured, how: Reordering, number: int) -> None:
        super().__init__(op, "the terms of a reduction keep their order")
        self.nest, self.how, self.number = op, how, number

    def decide(self, facts: Facts) -> Verdict:
        runs = _TwoIterations(Search(facts, self.op), self.nest, self.how)
        found = runs.search.question.search(runs.meet_in_init(self.number))
        return PROVED if found == "impossible" else unverified()


class StaysWhole(Condition):
    """For a loop of an op that has no partial results, as a softmax has none along its axis."""

    way_out = "give that loop size 0, or apply `structured.decompose_interface` first"

    def __init__(self, op: Operation, loop: int, step: int | None, extent: int) -> None:
        super().__init__(op, f"one thread takes the whole of loop {loop}")
        self.step, self.extent = step, extent

    def decide(self, facts: Facts) -> Verdict:
        if self.step is None or self.extent == DYNAMIC:
            return unverified()
        return refuted(f"each thread reduces just its own {self.step} of {self.extent} elements")


class TilesApart(Condition):
    """That no tile of a softmax writes an element which another tile reads or writes."""

    way_out = "give it an output that is its input, or that does not overlap it"

    def __init__(self, op: linalg.Softmax, key: Key) -> None:
        super().__init__(op, "no tile writes an element that another one reaches")
        self.softmax, self.key = op, key

    def decide(self, facts: Facts) -> Verdict:
        op, search = self.softmax, Search(facts, self.op)
        reader, write = search.reader, Effect("write", op, op.output)
        extents = reader.sizes(op.output)
        here, there = ([unknown([Form(0)], [n - 1]) for n in extents] for _ in range(2))
        apart = negation(all_equal(*(self.key(reader, extents, at) for at in (here, there))))
        meetings, first = Meetings(search.aliases, (), TRUE), Access(write, reader, here, TRUE)
        is_believed = False
        for effect in [write, *([Effect("read", op, op.input)] if is_buffer(op.input) else [])]:
            if effect.target is op.output and not repeats_elements(op.output):
                continue
            if search.aliases.overlap(op.output, effect.target) == Overlap.UNKNOWN:
                is_believed = True  # as the `parallel` loops of a structured op are
                continue
            second = Access(effect, reader, there, TRUE)
            if not search.try_pair(first, second, all_of([apart, meetings.of(first, second)])):
                return unverified(f"{first} and {second} may reach one element in two tiles")
        return ASSUMED if is_believed else search.verdict


def touches_memory(op: linalg.Structured) -> bool:
    return not op.results or (not op.body.is_implied and bool(op.effects()))


class _TwoIterations:
    """Any two, of which `first` ran before `second`."""

    def __init__(self, search: Search, op: linalg.Structured, how: Reordering) -> None:
        self.search, self.op, self.how = search, op, how
        self.readers = search.reader.another_run(op), search.reader.another_run(op)
        self.first, self.second = (iteration(each, op) for each in self.readers)

    def _key(self, point: Point) -> Point:
        assert self.how.key
        return self.how.key(self.search.reader, loop_extents(self.search.reader, self.op), point)

    def _swap(self) -> Formula:
        how, found = self.how, [precedes(self.first, self.second)]
        if how.key:
            keys = self._key(self.second), self._key(self.first)
            found.append(negation(all_equal(*keys)) if how.is_concurrent else precedes(*keys))
        return all_of([*found, TRUE if how.is_exact else self.search.reader.undecidable()])

    def meet_in_init(self, number: int) -> Formula:
        op, reader, map = self.op, self.search.reader, self.op.maps[number]
        ours, theirs = (element_at(reader, map, point) for point in (self.first, self.second))
        if not (self.how.is_concurrent and op.results) or map.is_projected_permutation:
            return all_of([self._swap(), all_equal(ours, theirs)])
        # A thread puts back a whole box of a tensor, with the elements that it left alone.
        last = iteration(reader.another_run(op), op)
        origin = element_at(reader, map, [Form(0)] * len(last))
        rows = zip(ours, origin, theirs, element_at(reader, map, last), strict=True)
        inside = [all_of([at_most(low - by, at), at_most(at, high)]) for low, by, at, high in rows]
        own, other = self._key(self.first), self._key(self.second)
        return all_of([all_equal(own, self._key(last)), negation(all_equal(own, other)), *inside])

    def through_memory(self) -> Verdict:
        search, op = self.search, self.op
        if not touches_memory(op):
            return search.verdict
        inside = [] if op.body.is_implied else search.effects(op.payload)
        meetings = Meetings(search.aliases, [op], all_equal(self.first, self.second))
        effects = [*_of_operands(op), *((None, each) for each in inside)]
        is_believed = False
        for (at, one), (other_at, other) in product(effects, repeat=2):
            if search.is_over or not (one.changes or (other.changes and self.how.key)):
                continue
            if at is not None and at == other_at and not repeats_elements(op.operands[at]):
                continue
            if atomic_kind(one) and atomic_kind(one) == atomic_kind(other):
                continue
            overlap = search.aliases.overlap(one.target, other.target)
            if overlap == Overlap.NONE:
                continue
            first, second = self._access(0, at, one), self._access(1, other_at, other)
            event, doubt = all_of([self._swap(), meetings.of(first, second)]), search.doubt
            if search.try_pair(first, second, event) or search.witness:
                continue
            if overlap == Overlap.UNKNOWN or None in (at, other_at):
                search.doubt, is_believed = doubt, True
                search.try_pair(first, second, all_of([event, self._same_parallel_point()]))
        verdict = search.verdict
        return ASSUMED if is_believed and verdict.outcome == "proved" else verdict

    def _same_parallel_point(self) -> Formula:
        loops = [n for n, kind in enumerate(self.op.iterators) if kind == linalg.PARALLEL]
        return all_equal([self.first[n] for n in loops], [self.second[n] for n in loops])

    def _access(self, side: int, number: int | None, effect: Effect) -> Access:
        reader, point = self.readers[side], (self.first, self.second)[side]
        if number is None:
            return access_of(reader, effect, self.op)
        return Access(effect, reader, element_at(reader, self.op.maps[number], point), TRUE)


def _of_operands(op: linalg.Structured) -> Iterator[tuple[int | None, Effect]]:
    for number, operand in enumerate(op.operands):
        if is_buffer(operand) and op.payload_uses(number):
            yield number, Effect("read", op, operand)
        if is_buffer(operand) and number >= op.num_inputs:
            yield number, Effect("write", op, operand)


def element_at(reader: BoundsReader, map: AffineMap, point: Point) -> list[Form]:
    return reader.results(map, [*point, *(unknown(is_exact=False) for _ in range(map.num_symbols))])
