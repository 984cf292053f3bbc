"""Finds where the members of a team would get in each other's way, and what mends that.

Before mapping, the body of a launch stands for one run in order. Afterwards each member runs its
iterations of the mapped loops, and all that lies outside them. The walk here goes through the body
with the accesses since the last barrier, and asks of each new one whether it may meet one of those
in another member.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from transformd.interpreter.analysis.aliases import Overlap
from transformd.interpreter.analysis.formulas import (
    FALSE,
    TRUE,
    Formula,
    all_equal,
    all_of,
    negation,
    precedes,
)
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.legality.accesses import Access, Meetings, access_of, effects_of
from transformd.interpreter.legality.conditions import Verdict, refuted, unverified
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.legality.questions import Question, entering
from transformd.interpreter.transforms.gpu.team import Team
from transformd.ir.core import Block, Operation, Value
from transformd.ir.core.traits import Pure, RecursiveEffects
from transformd.ir.dialects import gpu, linalg, memref
from transformd.ir.interfaces.effects import Effect
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.interfaces.region_branch import RegionBranch, incoming

_MOST_QUESTIONS = 2_000
_MOST_VIEW_DEPTH = 8


@dataclass
class Findings:
    synced: set[Operation] = field(default_factory=set)
    """The mapped loops that a barrier follows."""
    waiting: dict[Operation, None] = field(default_factory=dict)
    """The ops that need a barrier in front."""
    single: dict[Operation, None] = field(default_factory=dict)
    """The ops that only the first thread may run."""
    repeated: Verdict | None = None
    """An op that several members run, and that must run once."""
    unordered: Verdict | None = None
    """Two accesses that need a barrier and have none."""
    unshared: Verdict | None = None
    """A read of what another member wrote into its own copy of a buffer."""
    split: dict[Value, None] = field(default_factory=dict)
    """The allocations of all such buffers."""


@dataclass(frozen=True)
class _Use:
    """An effect within `statement`, the op that the walk takes as a whole."""

    effect: Effect
    statement: Operation
    is_own: bool
    """Whether each member has its own copy of the buffer."""
    carried_by: Operation | None = None
    """The loop in whose earlier iteration it happened."""


_Pending = list[_Use]


class Interference:
    """It plans barriers if `may_sync`, and leaves ops to one thread if `may_single_out`."""

    def __init__(
        self, team: Team, question: Question, *, may_sync: bool, may_single_out: bool
    ) -> None:
        self.team, self.question, self.aliases = team, question, question.facts.aliases()
        self.may_sync, self.may_single_out = may_sync, may_single_out
        self.found = Findings()
        self._structure: set[Operation] = set()
        self._questions = 0
        self._is_replaying = False

    @classmethod
    def of(cls, team: Team, facts: Facts, *, may_sync: bool) -> Findings:
        question = Question(facts, team.launch)
        walk = cls(team, question, may_sync=may_sync, may_single_out=not team.is_grid)
        for op in team.launch.walk():
            if op in team.plans or (isinstance(op, gpu.Barrier) and not team.is_grid):
                walk._structure.update(team.holders(op))
        walk._regions(team.launch, [])
        return walk.found

    def _regions(self, op: Operation, pending: _Pending) -> _Pending:
        blocks = [block for region in op.regions for block in region.blocks]
        leaving = [use for block in blocks for use in self._block(block, pending)]
        if not self._is_replaying and self._may_repeat(op):
            self._is_replaying = True  # only what one run leaves to the next is still open
            for block in blocks:
                self._block(block, [replace(u, carried_by=op) for u in leaving if _in(op, u)])
            self._is_replaying = False
        is_entered = len(blocks) == 1 and entering(self.question.reader, op, op.regions[0]) == TRUE
        return [*{id(use): use for use in (leaving if is_entered else pending + leaving)}.values()]

    def _may_repeat(self, op: Operation) -> bool:
        if loop := LoopLike.of(op):
            return not loop.is_parallel
        has_jumps = any(len(region.blocks) > 1 for region in op.regions)
        return has_jumps or not (op is self.team.launch or RegionBranch.of(op))

    def _block(self, block: Block, pending: _Pending) -> _Pending:
        pending = [*pending]
        for op in block:
            if self._is_replaying and not pending:
                break
            if op in self.found.waiting:
                pending = _after_barrier(pending)
            pending = self._step(op, pending)
        return pending

    def _step(self, op: Operation, pending: _Pending) -> _Pending:
        team = self.team
        if isinstance(op, gpu.Barrier):
            return pending if team.is_grid else _after_barrier(pending)
        if op in team.plans:
            loops = [team.plans[op], *team.loops_around(op)]
            if op in self._structure or not team.is_exclusive(loops):
                pending = self._block(op.regions[0].entry, pending)
            else:
                pending = self._meet(op, self._uses(op), pending)
            if not (self.may_sync and team.is_convergent(op)):
                return pending
            self.found.synced.add(op)
            return _after_barrier(pending)
        if op in self._structure:
            return self._regions(op, pending)
        uses = [] if Pure in op.traits else self._uses(op)
        if not uses or (team.is_aware and not team.loops_around(op)):
            return pending
        if op in self.found.single or team.is_exclusive(team.loops_around(op)):
            return self._meet(op, uses, pending)
        return self._repeated(op, uses, pending)

    def _repeated(self, op: Operation, uses: list[_Use], pending: _Pending) -> _Pending:
        """Several members run `op`."""
        if unknown := next((use.effect.op for use in uses if use.effect.target is None), None):
            doubt = f"several {self.team.member}s run '{unknown.name}', whose effects are not known"
            self._object("repeated", unverified(doubt, [("the op", unknown.location)]))
            return pending
        may_single_out = self._may_single_out(op, uses)
        if RecursiveEffects in op.traits and not isinstance(op, linalg.Structured):
            if not may_single_out or self._is_harmless(op):
                return self._regions(op, pending)
        elif (harm := self._harm_of_repeating(op, uses)) is None:
            return self._meet(op, uses, pending)
        elif not may_single_out:
            self._object("repeated", harm)
            return pending
        self.found.single[op] = None
        return self._meet(op, uses, pending)

    def _may_single_out(self, op: Operation, uses: Sequence[_Use]) -> bool:
        if not self.may_single_out or self._is_replaying or op.is_used:
            return False
        written = [use.effect for use in uses if use.effect.changes]
        own = [each for effect in written for each in self.team.own_buffers(self.aliases, effect)]
        return all(map(op.defines_inside, own)) and not self.team.loops_around(op)

    def _is_harmless(self, op: Operation) -> bool:
        trial = Interference(self.team, self.question, may_sync=False, may_single_out=False)
        trial._regions(op, [])
        return trial.found == Findings()

    def _harm_of_repeating(self, op: Operation, uses: Sequence[_Use]) -> Verdict | None:
        """To write the same values again does none. To update in place does."""
        shared = [use for use in uses if not use.is_own]
        notes, members = [("the op", op.location)], f"several {self.team.member}s"
        for use in shared:
            if use.effect.kind == "free" or isinstance(use.effect.target, str):
                return refuted(f"{members} run '{op.name}', which must run once", notes)
        reads = [use for use in shared if not use.effect.changes]
        for read, write in product(reads, [use for use in shared if use.effect.changes]):
            if verdict := self._collision(read, write):
                detail = f"{members} run '{op.name}', which writes memory that it reads"
                return Verdict(verdict.outcome, detail, notes)
        return None

    def _uses(self, statement: Operation) -> list[_Use]:
        """An effect on a buffer that may be of either kind counts as one on each."""
        found = []
        for effect in effects_of(self.aliases, statement):
            if _is_idle(effect):
                continue
            if self.team.own_buffers(self.aliases, effect):
                found.append(_Use(effect, statement, is_own=True))
            if self.team.may_share(self.aliases, effect):
                found.append(_Use(effect, statement, is_own=False))
        return found

    def _meet(self, op: Operation, uses: list[_Use], pending: _Pending) -> _Pending:
        for later in uses:
            if later.is_own and later.effect.changes:
                continue
            rivals = [use for use in pending if use.effect.changes or later.effect.changes]
            while rivals:
                earlier = rivals.pop()
                if later.is_own and not earlier.is_own:
                    continue
                if (verdict := self._collision(earlier, later)) is None:
                    continue
                if earlier.is_own:
                    self._object("unshared", verdict)
                    own = self.team.own_buffers(self.aliases, earlier.effect)
                    self.found.split |= dict.fromkeys(own)
                elif self.may_sync and not _is_since(place := self._meeting_point(op), earlier):
                    self.found.waiting[place] = None
                    pending, rivals = (_after_barrier(each, place) for each in (pending, rivals))
                else:
                    self._object("unordered", verdict)
        if not self._is_replaying:
            pending += [use for use in uses if not use.is_own or self._is_partial(use.effect)]
        return pending

    def _meeting_point(self, op: Operation) -> Operation:
        """The nearest op around `op`, or itself, in front of which all members can wait."""
        *inner, outermost = op, *self.team.holders(op)
        return next(filter(self.team.is_convergent, inner), outermost)

    def _is_partial(self, effect: Effect) -> bool:
        """Whether it writes only some members' copies of a buffer."""
        loops = self.team.loops_around(effect.op)[:1]
        buffers = self.team.own_buffers(self.aliases, effect)
        is_outer = any(not plan.loop.defines_inside(each) for plan in loops for each in buffers)
        return effect.kind == "write" and is_outer

    def _collision(self, earlier: _Use, later: _Use) -> Verdict | None:
        """None if two members cannot reach one element by these two."""
        if self.aliases.overlap(earlier.effect.target, later.effect.target) == Overlap.NONE:
            return None
        team, loop = self.team, earlier.carried_by
        scopes = [loop or use.statement for use in (earlier, later)]
        first, second = (
            access_of(self.question.reader.another_run(scope), use.effect, team.launch)
            for scope, use in zip(scopes, (earlier, later), strict=True)
        )
        one, other = team.any_member(), team.any_member()
        apart = negation(all_equal(one, other))
        if earlier.effect.kind == "write" and not later.effect.changes:
            apart = negation(self._runs(earlier, first, other))  # or it has written that itself
        if apart == FALSE:
            return None
        meetings = Meetings(self.aliases, scopes, FALSE if earlier.is_own else TRUE)
        runs = self._runs(earlier, first, one), self._runs(later, second, other)
        event = all_of([apart, *runs, _in_order(loop, first, second), meetings.of(first, second)])
        if event == FALSE:
            return None
        self._questions += 1
        if self._questions > _MOST_QUESTIONS:
            return unverified(f"there are over {_MOST_QUESTIONS:,} pairs of accesses to compare")
        found = self.question.search(event, *one, *other)
        if found == "impossible":
            return None
        notes = [("the first access", first.effect.op.location)]
        notes.append(("the second access", second.effect.op.location))
        if isinstance(found, str):
            detail = f"{first} and {second} may reach one element in two {team.member}s"
            return unverified(detail, notes)
        ours, theirs = (f"{team.member} {tuple(map(found.of, ids))}" for ids in (one, other))
        if earlier.is_own:
            return refuted(f"{second} in {theirs} does not see {first} in {ours}", notes)
        return refuted(f"{first} in {ours} races with {second} in {theirs}{found.inputs}", notes)

    def _runs(self, use: _Use, access: Access, member: Sequence[Form]) -> Formula:
        if use.statement in self.found.single:
            return all_equal(member, [Form(0)] * len(member))
        return self.team.runs(access.reader, use.effect.op, member)

    def _object(self, kind: str, verdict: Verdict) -> None:
        """Keeps the first refutation, or else the first doubt."""
        known: Verdict | None = getattr(self.found, kind)
        if known is None or (known.outcome, verdict.outcome) == ("unverified", "refuted"):
            setattr(self.found, kind, verdict)


def _in(op: Operation, use: _Use) -> bool:
    return op.contains(use.statement)


def _is_since(op: Operation, use: _Use) -> bool:
    """Whether it happened in the present run of `op`."""
    return op.contains(use.carried_by or use.statement)


def _after_barrier(pending: _Pending, before: Operation | None = None) -> _Pending:
    """No barrier brings a write into another member's copy."""
    return [use for use in pending if use.is_own or (before and _is_since(before, use))]


def _in_order(op: Operation | None, first: Access, second: Access) -> Formula:
    loop = LoopLike.of(op)
    variables = [each.variable for each in (loop.ranges() if loop else None) or ()]
    if not variables:
        return TRUE
    return precedes(first.reader.forms(variables), second.reader.forms(variables))


def _is_idle(effect: Effect) -> bool:
    """Whether it changes nothing that a member can see."""
    op = effect.op
    if effect.kind == "free" and isinstance(effect.target, Value):
        return gpu.address_space_of(effect.target.type) == "workgroup"  # it lasts as the block does
    is_copy_to_itself = isinstance(op, memref.Copy) and _are_equal(op.source, op.target, 0)
    return isinstance(op, gpu.Barrier) or (effect.changes and is_copy_to_itself)


def _forwarded(value: Value) -> Value:
    """The one value that loops and branches hand on as this one, if there is just one."""
    pending, seen, roots = [value], {value}, []
    while pending:
        sources = incoming(each := pending.pop())
        roots += [] if sources else [each]
        pending += [source for source in sources or () if source not in seen]
        seen.update(sources or ())
    is_outer = len(roots) == 1 and _is_visible(roots[0], value)
    return roots[0] if is_outer else value


def _is_visible(source: Value, value: Value) -> bool:
    """Otherwise it could be the source's value of an earlier iteration."""
    holder = value.op or (value.block.parent if value.block else None)
    return holder is not None and not holder.defines_inside(source)


def _are_equal(first: Value, second: Value, depth: int) -> bool:
    first, second = _forwarded(first), _forwarded(second)
    one, other = first.op, second.op
    if first is second or not (one and other) or depth > _MOST_VIEW_DEPTH:
        return first is second
    ours, theirs = (
        (op.name, op.attributes, len(op.operands), value.index, value.type)
        for op, value in ((one, first), (other, second))
    )
    if Pure not in one.traits or one.regions or ours != theirs:
        return False
    return all(
        _are_equal(*pair, depth + 1) for pair in zip(one.operands, other.operands, strict=True)
    )
