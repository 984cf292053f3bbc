"""The condition that a step reverses no dependence through memory, nor makes one concurrent."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product, takewhile

from transformd.interpreter.analysis.accumulations import update_kind
from transformd.interpreter.analysis.aliases import Aliases, Overlap
from transformd.interpreter.analysis.formulas import FALSE, TRUE, Formula, all_of
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.legality.accesses import Access, Meetings, access_of, effects_of
from transformd.interpreter.legality.conditions import Condition, Verdict, refuted, unverified
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.legality.questions import Question
from transformd.ir.core import Operation, Value
from transformd.ir.interfaces.effects import Effect, effects_within

_MOST_PAIRS = 20_000

Swaps = Callable[[Access, Access], Formula]
"""When the first came before the second, and may now come after it."""


def conflicts(
    aliases: Aliases, some: Iterable[Effect], others: Iterable[Effect]
) -> Iterator[tuple[Effect, Effect]]:
    """The pairs that may touch one buffer, where one of them changes it."""
    groups = by_target(some), by_target(others)
    for (one, ours), (other, theirs) in product(*(group.items() for group in groups)):
        is_changed = any(each.changes for each in (*ours, *theirs))
        if is_changed and aliases.overlap(one, other) != Overlap.NONE:
            yield from (
                pair for pair in product(ours, theirs) if pair[0].changes or pair[1].changes
            )


def by_target(effects: Iterable[Effect]) -> dict[Value | str | None, list[Effect]]:
    found: dict[Value | str | None, list[Effect]] = {}
    for effect in effects:
        found.setdefault(effect.target, []).append(effect)
    return found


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
        keeps_updates_whole: bool = False,
    ) -> None:
        """Each side is some ops, in the run that its reader describes.

        Sums and the like may be regrouped where each load, add and store still runs as one.
        """
        meetings = meetings or Meetings(self.aliases, (), TRUE)
        known: dict[tuple[int, int], Access] = {}
        kinds: dict[int, str | None] = {}

        def kind(effect: Effect) -> str | None:
            if id(effect) not in kinds:
                kinds[id(effect)] = update_kind(effect)
            return kinds[id(effect)]

        def access(side: int, effect: Effect) -> Access:
            if (side, id(effect)) not in known:
                reader, ops = (earlier, later)[side]
                top = next(op for op in ops if op.contains(effect.op))
                known[side, id(effect)] = access_of(reader, effect, top)
            return known[side, id(effect)]

        sides = self.effects(earlier[1]), self.effects(later[1])
        for one, other in conflicts(self.aliases, *sides):
            if self.is_over:
                return
            if keeps_updates_whole and kind(one) and kind(one) == kind(other):
                continue
            first, second = access(0, one), access(1, other)
            meeting = meetings.of(first, second)
            order = FALSE if meeting == FALSE else swaps(first, second)
            self.try_pair(first, second, all_of([order, meeting]))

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
