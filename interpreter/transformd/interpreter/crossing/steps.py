"""Takes neighbouring steps of a script in the other tool, and binds their handles again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from transformd.interpreter.crossing import parcels, testing
from transformd.interpreter.crossing.constants import as_sent
from transformd.interpreter.crossing.handles import Script
from transformd.interpreter.crossing.heirs import Heirs, origins_by_location, present
from transformd.interpreter.crossing.link import Link
from transformd.interpreter.crossing.merging import Merge
from transformd.interpreter.crossing.tool import Generic, Outcome
from transformd.interpreter.engine import Definite, Silenceable, Step, TransformOp
from transformd.interpreter.engine.bindings import Heir, Invalidation, Tracked, lost
from transformd.interpreter.engine.handles import OpHandle, ValueHandleType
from transformd.interpreter.legality.judge import TRUSTED
from transformd.interpreter.ops.core.control import Foreach, Include, InlineSequence
from transformd.interpreter.ops.core.patterns import PatternSet
from transformd.interpreter.ops.foreign import WithPdlPatterns
from transformd.interpreter.passes.manager import PassStep
from transformd.interpreter.passes.pipeline import Stage
from transformd.interpreter.passes.scheduling import MODULE
from transformd.ir.core import (
    DiagnosticError,
    Operation,
    Unsupported,
    Value,
)

_USUAL_LENGTH = 16


@dataclass
class Taken:
    """What became of each step of a crossing. The first step does the work of all."""

    results: dict[Operation, testing.Result]
    payloads: dict[Value, Sequence[Any]] = field(default_factory=dict)
    stale: dict[Value, Invalidation] = field(default_factory=dict)
    failure: DiagnosticError | None = None


class Crossing:
    def __init__(
        self,
        link: Link,
        root: Operation,
        step: Step,
        group: Sequence[TransformOp],
        *,
        converts: bool,
    ) -> None:
        self.converts = converts
        self.link, self.root, self.step, self.group = link, root, step, group
        self.bindings = bindings = step.interpreter.bindings
        self.sent_ops, stand_ins = as_sent(step, group)
        free = _free_values(self.sent_ops)
        self.operands = {handle: bindings[handle] for handle in free}
        for handle in free:
            if stale := bindings.invalidated.get(handle):
                raise stale.at(next(op for op in reversed(handle.users) if self._is_inside(op)))
        self.made = {stand_ins[h]: h for op in group for h in op.results if self._is_wanted(h)}
        holder = step.op.enclosing(WithPdlPatterns)
        self.patterns = holder.patterns if holder else []
        self.live: list[Value] = []
        self.stale: dict[Value, Invalidation] = {}
        self.capacity = _USUAL_LENGTH

    def run(self, *, is_last: bool) -> Taken | None:
        """None if nothing was done, since the steps must cross apart to be tested."""
        link, root = self.link, self.root
        try:
            if is_last and link.may_end_with(is_conversion=self.converts) and self._end_run():
                result = testing.TRUSTING if self._is_trusted else link.result_of_ending
                return Taken(dict.fromkeys(self.group, result))
            apart = parcels.functions_apart_from(root, self._targets())
            if apart and self._splits_a_handle(apart):
                apart = []
            with parcels.without_script(root, link.libraries), parcels.without_bodies(apart):
                return self._cross()
        finally:
            for op in self.sent_ops:  # or they would count as users of the script's handles
                op.erase()

    def _end_run(self) -> bool:
        link, root = self.link, self.root
        keeps = link.request.keep_script
        if keeps and not link.may_see_script(root):
            return False
        with nullcontext() if keeps else parcels.without_script(root, link.libraries):
            sent = link.printed(root)
            link.require_intact(root, sent)
            script = Script(root, self.sent_ops, self.patterns, self.operands)
            return link.end_with(self._call(sent, script, is_final=True))

    def _cross(self) -> Taken | None:
        link, root, step = self.link, self.root, self.step
        sent = link.printed(root)
        link.require_intact(root, sent)
        self.live = self._live_handles()
        self.capacity = max([self.capacity, *(len(self.bindings[each]) for each in self.live)])
        script, outcome = self._attempt(sent)
        failure = None
        if outcome.ir is None:
            errors = outcome.diagnostics
            if len(self.group) == 1 and (step.interpreter.is_probing or link.request.trace):
                script, outcome = self._attempt(sent, suppresses=True)
            if outcome.ir is None:
                link.take_output(outcome)
                raise link.failure(Definite, errors)
            emitted = {(each.message, each.location.position) for each in outcome.diagnostics}
            silenced = [d for d in errors if (d.message, d.location.position) not in emitted]
            failure = link.failure(Silenceable, silenced) if silenced else None
        returned = link.read(outcome.ir, step.op.location)
        marked = script.take_marks(returned)
        merge, heirs = self._merge(returned, script)
        whole = link.test(merge, converts=self.converts, is_trusted=self._is_trusted)
        if whole.ends_testing and not self.converts and len(self.group) > 1:
            return None
        if whole == testing.CONVERSION and not self.converts and _mixes_patterns(step.op):
            whole = testing.MIXED
        results = testing.results_of_steps(
            len(self.group), whole, lambda count: self._test_first(sent, count)
        )
        was = {handle: [*self.bindings[handle]] for handle in self.live}
        self._hand_down(heirs)
        merge.apply(step.rewriter)
        link.relay(outcome)
        found = {h: [merge.kept.get(each, each) for each in marked[h][0]] for h in marked}
        for handle in self.live:
            self.bindings.update(handle, _with_repeats(was[handle], found[handle]))
        payloads = {
            handle: _payload(handle, found[copy], marked[copy][1])
            for copy, handle in self.made.items()
        }
        return Taken(dict(zip(self.group, results, strict=True)), payloads, self.stale, failure)

    def _merge(self, returned: Operation, script: Script) -> tuple[Merge, dict[Tracked, Heir]]:
        """Also gives what stands for each untracked entity, where that is not itself."""
        root, held = self.root, self._untracked()
        merge = Merge(root, returned, self._targets())
        if not held or merge.is_empty:
            return merge, {}
        held, numbered = present(root, held), None
        origins = origins_by_location(merge, held)
        if origins is None:
            at = self.step.op.location
            numbered = self.link.origins(root, returned, at, lambda sent: self._call(sent, script))
            merge, origins = Merge(root, returned, self._targets(), numbered), numbered
        heirs = Heirs(merge, origins)
        found = {each: heirs.of(each) for each in held}
        if doubtful := [*filter(None, map(heirs.in_doubt, held))]:
            merge = Merge(root, returned, self._targets(), numbered, doubtful)
        for each, heir in found.items():
            found[each] = merge.merged(heir) if isinstance(heir, Operation | Value) else heir
        return merge, {each: heir for each, heir in found.items() if heir is not each}

    def _hand_down(self, heirs: Mapping[Tracked, Heir]) -> None:
        """A handle that is read later fails now. A running step fails when it comes to the op."""
        for handle in self._untracked_handles():
            for each in self.bindings[handle]:
                if isinstance(why := heirs.get(each), str):
                    error = lost(each, why, self.step.op.location)
                    raise error.note("a later step reads this handle", handle.location)
        for each, heir in heirs.items():
            self.bindings.redirect(each, None if isinstance(heir, str) else heir)
            if heir is not None:
                self.bindings.heirs[each] = heir

    def _attempt(self, sent: Generic, *, suppresses: bool = False) -> tuple[Script, Outcome]:
        """It goes again without a handle that proves stale, and with room for one that is long."""
        while True:
            live = {handle: [*dict.fromkeys(self.bindings[handle])] for handle in self.live}
            inputs, outputs = live | self.operands, [*self.live, *self.made]
            script = Script(
                self.root, self.sent_ops, self.patterns, inputs, outputs, self.capacity, suppresses
            )
            outcome = self._call(sent, script)
            if outcome.ir is None and self._drop_stale(script, outcome):
                continue
            longest = script.longest(outcome.ir or "")
            if longest <= self.capacity:
                return script, outcome
            self.step.reserve_entities(longest)
            self.capacity = longest

    def _drop_stale(self, script: Script, outcome: Outcome) -> bool:
        """Its next use is the error, as it would be had the steps run here."""
        for error in outcome.diagnostics:
            if (stale := script.stale_handle(error)) is not None:
                handle = self.made.pop(stale, stale)
                self.live = [each for each in self.live if each is not handle]
                if handle is not stale or self.bindings.is_in_frame(handle):
                    for note in error.notes[:1]:
                        note.location = handle.location
                    self.stale[handle] = Invalidation(error.message, error.notes)
                return True
        return False

    def _call(self, sent: Generic, script: Script, *, is_final: bool = False) -> Outcome:
        link, at = self.link, self.step.op.location
        library = link.printed(script.module)
        link.require_intact(script.module, library)
        stage = Stage("transform-interpreter", at, {"entry-point": script.entry_point})
        return link.run(sent, [Stage(MODULE, at, inner=[stage])], library, is_final=is_final, at=at)

    def _test_first(self, sent: Generic, count: int) -> testing.Result:
        ops = self.sent_ops[:count]
        text = (
            self._call(sent, Script(self.root, ops, self.patterns, self.operands)).ir or sent.text
        )
        merge = Merge(self.root, self.link.read(text, self.link.whole))
        return self.link.test(merge, converts=self.converts)

    @property
    def _is_trusted(self) -> bool:
        return TRUSTED in self.step.op.attributes

    def _targets(self) -> list[Operation]:
        entities = [each for payload in self.operands.values() for each in payload]
        owners = [
            each.block and each.block.parent if isinstance(each, Value) else each
            for each in entities
        ]
        return [each for each in owners if isinstance(each, Operation)]

    def _is_inside(self, op: Operation) -> bool:
        return any(each.contains(op) for each in self.group)

    def _is_wanted(self, result: Value) -> bool:
        return self.link.request.trace or not all(map(self._is_inside, result.uses))

    def _handles_read_later(self) -> list[Value]:
        steps = self.step.interpreter.steps
        doomed = {handle for each in steps for handle in (*each.invalidated, *each.consumed)}
        running = {each.op.block: each.op for each in steps} | {self.step.op.block: self.group[-1]}

        def is_read_later(handle: Value) -> bool:
            block, now = handle.block, running.get(handle.block)
            users = [user for user in handle.uses if user.block and not self._is_inside(user)]
            if block is None or now is None:
                return False
            places = [(user, block.ancestor_of(user)) for user in users if user is not now]
            return any(place and not place.is_before(now) for _, place in places)

        return [h for h in self.bindings.valid_handles() if h not in doomed and is_read_later(h)]

    def _live_handles(self) -> list[Value]:
        """Those to ops that cross, and that a later step reads. The others follow the merge."""
        crossing = set(self.root.walk())
        return [
            handle
            for handle in self._handles_read_later()
            if OpHandle.accepts(handle.type)
            if crossing.issuperset(self.bindings[handle]) and self.bindings[handle] != [self.root]
        ]

    def _untracked_handles(self) -> list[Value]:
        known = {*self.live, *self.stale}
        return [each for each in self._handles_read_later() if each not in known]

    def _untracked(self) -> list[Tracked]:
        """What the run goes on with, and the other tool does not track for it."""
        handles, holds_any = self._untracked_handles(), False
        for outer in (each.op for each in self.step.interpreter.steps[:-1]):
            if isinstance(outer, Foreach) and not outer.results:
                handles += outer.operands
            elif not isinstance(outer, Include | InlineSequence | PassStep):
                holds_any = True  # outside any handle
        held = [each for handle in handles for each in self.bindings[handle]]
        for op in self.root.walk() if holds_any else ():
            held += [op, *(_values_of(op) if self.bindings.has_value_handles else ())]
        return [each for each in held if isinstance(each, Operation | Value)]

    def _splits_a_handle(self, apart: Sequence[Operation]) -> bool:
        """The tool tracks a handle only if all of its ops cross."""
        functions = set(apart)
        return any(
            len({functions.isdisjoint(op.ancestors()) for op in self.bindings[handle]}) > 1
            for handle in self._handles_read_later()
            if OpHandle.accepts(handle.type)
        )


def _values_of(op: Operation) -> list[Value]:
    blocks = [block for region in op.regions for block in region.blocks]
    return [*op.results, *(each for block in blocks for each in block.arguments)]


def _mixes_patterns(op: Operation) -> bool:
    """Whether it has both sets of patterns for a target and ordinary ones."""
    return len({each.emits_target_code for each in op.walk() if isinstance(each, PatternSet)}) > 1


def _payload(handle: Value, found: list[Any], length: int) -> Sequence[Any]:
    """A value comes back as the op that defines it."""
    is_value = isinstance(handle.type, ValueHandleType)
    if length != len(found) or (is_value and any(len(op.results) != 1 for op in found)):
        what = "to one of an op's several results" if is_value else "with repeats"
        raise Unsupported(f"a handle {what} cannot come back from the other tool", handle.location)
    return [op.results[0] for op in found] if is_value else found


def _with_repeats(was: list[Operation], now: list[Operation]) -> list[Operation]:
    """A handle crosses with each op once."""
    distinct = dict.fromkeys(was)
    if len(distinct) != len(now):
        return now
    heirs = dict(zip(distinct, now, strict=True))
    return [heirs[op] for op in was]


def _free_values(ops: Sequence[Operation]) -> list[Value]:
    inside = [each for op in ops for each in op.walk_preorder()]
    blocks = {block for op in inside for region in op.regions for block in region.blocks}
    own = set(inside)
    operands = (value for op in inside for value in op.operands)
    return [*dict.fromkeys(v for v in operands if v.op not in own and v.block not in blocks)]
