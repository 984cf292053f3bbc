"""The condition that a step reverses no dependence through memory, nor makes one concurrent."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import product, takewhile

from transformd.interpreter.analysis.accumulations import update_kind
from transformd.interpreter.analysis.aliases import Aliases, Overlap
from transformd.interpreter.analysis.buffer_flow import view_base
from transformd.interpreter.analysis.formulas import FALSE, TRUE, Formula, all_of
from transformd.interpreter.analysis.subsets import spans_of
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.accesses import Access, Meetings, access_of, effects_of
from transformd.interpreter.legality.conditions import Condition, Verdict, refuted, unverified
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.legality.pairing import Use, candidates, first_and_last
from transformd.interpreter.legality.questions import Question
from transformd.ir.core import Operation, Value
from transformd.ir.interfaces.effects import Effect, effects_within

_MOST_PAIRS = 20_000

Swaps = Callable[[Access, Access], Formula]
"""When the first came before the second, and may now come after it."""
Role = Callable[[Access], Hashable]
"""All that `Swaps` reads of an access, apart from which of two comes first in their block."""


def by_target(effects: Iterable[Effect]) -> dict[Value | str | None, list[Effect]]:
    found: dict[Value | str | None, list[Effect]] = {}
    for effect in effects:
        found.setdefault(effect.target, []).append(effect)
    return found


class _Side:
    """The effects of some ops, by the buffer that lies beneath their views."""

    def __init__(
        self,
        aliases: Aliases,
        reader: BoundsReader,
        ops: Sequence[Operation],
        role: Role | None,
        keeps_updates_whole: bool,
    ) -> None:
        self.reader, self.role, self.keeps_updates_whole = reader, role, keeps_updates_whole
        self.effects: dict[Value | str | None, list[Effect]] = {}
        self.changed: set[Value | str | None] = set()
        self._tops: dict[Operation, Operation] = {}
        self._distinct: dict[Value | str | None, tuple[list[Access], list[Use]]] = {}
        for op in ops:
            for effect in effects_of(aliases, op):
                target = effect.target
                base = view_base(target) if isinstance(target, Value) else target
                self.effects.setdefault(base, []).append(effect)
                self._tops.setdefault(effect.op, op)
                if effect.changes:
                    self.changed.add(base)

    def distinct(self, base: Value | str | None) -> tuple[list[Access], list[Use]]:
        """Of accesses that are alike, only the first and the last.

        Whatever comes before or after one of the others also does so for one of these.
        """
        if base not in self._distinct:
            effects = self.effects[base]
            accesses = [access_of(self.reader, each, self._tops[each.op]) for each in effects]
            uses = [
                Use(each.changes, update_kind(each) if self.keeps_updates_whole else None)
                for each in effects
            ]
            kept = first_and_last([*zip(map(self._likeness, accesses), uses, strict=True)])
            self._distinct[base] = [accesses[at] for at in kept], [uses[at] for at in kept]
        return self._distinct[base]

    def _likeness(self, access: Access) -> Hashable:
        effect, subset = access.effect, access.effect.subset
        box = (*spans_of(self.reader, subset), subset.is_exact) if subset else None
        return effect.target, box, effect.op.block, self.role(access) if self.role else None


class Search:
    """Looks among pairs of accesses for a dependence that a step breaks."""

    def __init__(self, facts: Facts, op: Operation) -> None:
        self.question, self.aliases = Question(facts, op), facts.aliases()
        self.reader = self.question.reader
        self.doubt: Verdict | None = None
        self.witness: Verdict | None = None
        self._pairs = 0

    @property
    def verdict(self) -> Verdict:
        return self.witness or self.doubt or self.question.proof

    @property
    def is_over(self) -> bool:
        return self.witness is not None or self._pairs > _MOST_PAIRS

    def effects(self, ops: Iterable[Operation]) -> list[Effect]:
        return [effect for op in ops for effect in effects_of(self.aliases, op)]

    def among(
        self,
        earlier: tuple[BoundsReader, Sequence[Operation]],
        later: tuple[BoundsReader, Sequence[Operation]],
        swaps: Swaps,
        meetings: Meetings | None = None,
        *,
        role: Role | None = None,
        keeps_updates_whole: bool = False,
    ) -> None:
        """Each side is some ops, in the run that its reader describes.

        Sums and the like may be regrouped where each load, add and store still runs as one.
        """
        meetings = meetings or Meetings(self.aliases, (), TRUE)
        ours, theirs = (
            _Side(self.aliases, reader, ops, role, keeps_updates_whole)
            for reader, ops in (earlier, later)
        )
        for first, second in self._conflicts(ours, theirs, meetings):
            if self.is_over:
                return
            meeting = meetings.of(first, second)
            order = FALSE if meeting == FALSE else swaps(first, second)
            self.try_pair(first, second, all_of([order, meeting]))

    def _conflicts(
        self, ours: _Side, theirs: _Side, meetings: Meetings
    ) -> Iterator[tuple[Access, Access]]:
        """The pairs that may touch one element, where one of them changes it."""
        for one, other in product(ours.effects, theirs.effects):
            is_changed = one in ours.changed or other in theirs.changed
            if not is_changed or self.aliases.overlap(one, other) == Overlap.NONE:
                continue
            (firsts, some), (seconds, others) = ours.distinct(one), theirs.distinct(other)
            elements = meetings.elements_in(one if one is other else None, [*firsts, *seconds])
            for at, other_at in candidates(some, others, elements):
                yield firsts[at], seconds[other_at]

    def try_pair(self, first: Access, second: Access, event: Formula) -> bool:
        """Whether `event` is impossible."""
        self._pairs += 1
        if self._pairs > _MOST_PAIRS:
            self.doubt = unverified(f"there are over {_MOST_PAIRS:,} pairs of accesses to compare")
            return False
        found = self.question.search(event, *(first.element or ()))
        if found == "impossible":
            return True
        notes = [
            (f"the {which} access", each.effect.op.location)
            for which, each in (("first", first), ("second", second))
        ]
        if isinstance(found, str):
            doubt = f"{first} and {second} may reach the same memory"
            self.doubt = self.doubt or unverified(doubt, notes)
        else:
            element = f" to element {[*map(found.of, first.element)]}" if first.element else ""
            witness = f"{first}{element} no longer comes before {second}{found.inputs}"
            self.witness = refuted(witness, notes)
        return False


class Commutes(Condition):
    """That `op` may run after `others` as well as before them."""

    way_out = "use buffers that plainly come from different allocations"

    def __init__(self, op: Operation, others: Sequence[Operation], claim: str) -> None:
        super().__init__(op, claim)
        self.others = others

    def decide(self, facts: Facts) -> Verdict:
        search = Search(facts, self.op)
        reader = search.reader
        sides = (
            (reader.another_run(self.op), [self.op]),
            (reader.another_run(*self.others), self.others),
        )
        search.among(*sides, lambda first, second: TRUE)
        return search.verdict


class Repeatable(Condition):
    """That `op` gives the same again each time that control reaches `place`, and does no more."""

    def __init__(self, op: Operation, place: Operation) -> None:
        super().__init__(op, "the fused producer only reads memory that nothing has changed since")
        self.place = place

    def decide(self, facts: Facts) -> Verdict:
        op = self.op
        if any(True for each in effects_within(op) if each.kind == "allocate" and each.op is op):
            return unverified(f"each copy of '{op.name}' would allocate afresh")
        if any(each.changes for each in effects_of(facts.aliases(), op)):
            return unverified(f"each copy of '{op.name}' would write to memory again")
        last = op.block.ancestor_of(self.place) if op.block else None
        if last is None:
            return unverified("its new place lies in another block")
        between = [*takewhile(lambda each: each is not last, following(op)), last]
        verdict = Commutes(op, between, self.claim).decide(facts)
        return (
            unverified(verdict.detail, verdict.notes) if verdict.outcome == "refuted" else verdict
        )


def following(op: Operation) -> Iterator[Operation]:
    while op.next:
        op = op.next
        yield op
