"""When a step may store into elements what they hold already, where the original stored nothing."""

from __future__ import annotations

from collections.abc import Iterator

from transformd.interpreter.analysis.aliases import Aliases, Overlap
from transformd.interpreter.analysis.formulas import all_equal, all_of, negation
from transformd.interpreter.legality.accesses import Meetings, access_of
from transformd.interpreter.legality.conditions import PROVED, Condition, Verdict, unverified
from transformd.interpreter.legality.dependences import Search
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.legality.loop_order import point_of
from transformd.interpreter.legality.questions import Question, entering
from transformd.ir.core import Operation, Value
from transformd.ir.dialects import memref
from transformd.ir.interfaces.effects import Effect, is_buffer, own_effects
from transformd.ir.interfaces.loop_like import ForLoop, LoopLike


def parallel_loops_around(op: Operation) -> Iterator[Operation]:
    """Innermost first."""
    return (each for each in op.ancestors() if (loop := LoopLike.of(each)) and loop.is_parallel)


def thread_conflict(facts: Facts, store: Effect, place: Operation) -> Verdict | None:
    """Why `store`, were it run wherever `place` is, might undo the write of another thread."""
    for loop in parallel_loops_around(place):
        search = Search(facts, loop)
        ours, theirs = (search.reader.another_run(loop) for _ in range(2))
        is_same = all_equal(point_of(ours, loop), point_of(theirs, loop))
        meetings = Meetings(search.aliases, [loop], is_same)
        first = access_of(ours, store._replace(op=place), loop)
        for effect in search.effects(loop.regions[0].entry):
            # Iterations are believed to be independent, where nothing shows a shared buffer.
            overlap = search.aliases.overlap(store.target, effect.target)
            if effect.kind == "write" and overlap == Overlap.POSSIBLE:
                second = access_of(theirs, effect, loop)
                event = all_of([negation(is_same), meetings.of(first, second)])
                if not search.try_pair(first, second, event):
                    notes = [("by this op", effect.op.location)]
                    return unverified("another thread may write one of those elements", notes)
    return None


class MayStoreBack(Condition):
    """That `write` may follow its loop. After no trips, it stores what was read before the loop."""

    kind = "undefined_behavior"

    def __init__(self, write: Operation, loop: ForLoop) -> None:
        claim = "the loop runs, or the elements are writable and no other thread writes them"
        super().__init__(write, claim)
        self.loop = loop

    def decide(self, facts: Facts) -> Verdict:
        loop, question = self.loop, Question(facts, self.loop)
        if question.search(negation(entering(question.reader, loop, loop.body))) == "impossible":
            return question.proof
        for store in (each for each in own_effects(self.op) if each.changes):
            if _may_be_constant(facts.aliases(), self.op, store.target):
                return unverified("the buffer may be a constant")
            if conflict := thread_conflict(facts, store, loop):
                return conflict
        return PROVED


def _may_be_constant(aliases: Aliases, user: Operation, target: Value | str | None) -> bool:
    """An argument is writable, unless a call in the module shows that it may not be."""
    pending, seen = [(user, target)], {target}
    for op, buffer in pending:
        for origin in aliases.origins(buffer):
            if isinstance(origin, str):
                declared = aliases.landmarks.symbols.lookup(op, origin)
                if not isinstance(declared, memref.Global) or declared.constant:
                    return True
            elif origin is None or not is_buffer(origin):  # a tensor may lie in a constant
                return True
            else:
                for call, given, _ in aliases.passed(origin, origin):
                    if given not in seen:
                        seen.add(given)
                        pending.append((call, given))
    return False
