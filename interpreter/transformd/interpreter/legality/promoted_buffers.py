"""The conditions under which a structured op may work on copies of its operands."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from transformd.interpreter.analysis.aliases import Overlap
from transformd.interpreter.analysis.formulas import FALSE, TRUE
from transformd.interpreter.legality.accesses import Access, Meetings, access_of
from transformd.interpreter.legality.conditions import Condition, Verdict, unverified
from transformd.interpreter.legality.dependences import Search
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.legality.idle_stores import thread_conflict
from transformd.interpreter.legality.iteration_order import element_at
from transformd.interpreter.models.bounds.linalg import iteration
from transformd.ir.dialects import linalg
from transformd.ir.interfaces.effects import Effect


class CopiesBackSafely(Condition):
    """Each of the inits in `promoted` is written whole once the op has run, and in their order."""

    way_out = "leave that output out of `operands_to_promote`"

    def __init__(self, op: linalg.Structured, promoted: Collection[int]) -> None:
        super().__init__(op, "copying an output back undoes no other write")
        self.nest, self.promoted = op, promoted

    def decide(self, facts: Facts) -> Verdict:
        op, search = self.nest, Search(facts, self.op)
        meetings = Meetings(search.aliases, [op], FALSE)
        for number in self.promoted:
            copy = Effect("write", op, op.operands[number])
            whole = access_of(search.reader, copy, op)
            for rival in self._rivals(search, number):
                overlap = search.aliases.overlap(copy.target, rival.effect.target)
                if overlap == Overlap.POSSIBLE and not search.try_pair(
                    whole, rival, meetings.of(whole, rival)
                ):
                    detail = f"{rival} may reach the subview of operand #{number}"
                    return unverified(f"through another operand, or in the body, {detail}")
            may_skip = not op.maps[number].is_projected_permutation
            if may_skip and (conflict := thread_conflict(facts, copy, op)):
                return conflict
        return search.question.proof

    def _rivals(self, search: Search, number: int) -> Iterator[Access]:
        """The writes that must outlast the copy. `Reorderable` sees to later iterations."""
        op, reader = self.nest, search.reader.another_run(self.op)
        # Then each element has an iteration that writes it after the body and the earlier inits.
        is_covered = op.maps[number].is_permutation
        for other in op.init_positions():
            is_later = other > number and other not in self.promoted
            if is_later or (other < number and not is_covered):
                element = element_at(reader, op.maps[other], iteration(reader, op))
                yield Access(Effect("write", op, op.operands[other]), reader, element, TRUE)
        if not (is_covered or op.body.is_implied):
            yield from (access_of(reader, e, op) for e in search.effects(op.payload) if e.changes)
