"""Gives each step of a script to the engine that should run it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from transformd.interpreter.crossing import testing
from transformd.interpreter.crossing.link import Link
from transformd.interpreter.crossing.routing import Survey, is_conversion
from transformd.interpreter.crossing.steps import Crossing, Taken
from transformd.interpreter.engine import Definite, Silenceable, Step, TransformOp
from transformd.interpreter.engine.declare import Cleanup, Foreign
from transformd.interpreter.engine.handles import OpHandle
from transformd.interpreter.legality.judge import TRUSTED
from transformd.interpreter.ops import upstream_ops
from transformd.interpreter.ops.conversion import ApplyConversionPatterns
from transformd.interpreter.ops.core.calls import Caller
from transformd.interpreter.ops.core.control import Include, InlineSequence
from transformd.interpreter.ops.core.patterns import ApplyPatterns, PatternSet
from transformd.interpreter.ops.core.registered_pass import ApplyRegisteredPass
from transformd.interpreter.passes.catalog import find_pass
from transformd.interpreter.passes.manager import PassStep
from transformd.ir.core import Diagnostic, InvalidIR, Operation, UnknownOp, Unsupported
from transformd.ir.core.source import Position
from transformd.ir.core.traits import Isolated

StepKey = tuple[str, Position | None]
"""A transform op's name and place, or a pass's name."""


class Reroute(Exception):
    """A builtin step gave up half way. The run starts again, and that step crosses."""

    def __init__(self, key: StepKey) -> None:
        self.key = key


class Engines:
    root: Operation
    """The payload, once it has been read."""

    def __init__(self, link: Link, rerouted: Collection[StepKey]) -> None:
        self.link, self.rerouted = link, rerouted
        self.is_ending = False
        """Whether the script that now runs is the last thing that the request does."""
        self._stays_here = False
        self._ahead: dict[Operation, Taken] = {}
        self._settled: Exception | None = None

    @contextmanager
    def staying_here(self) -> Iterator[None]:
        was, self._stays_here = self._stays_here, True
        try:
            yield
        finally:
            self._stays_here = was

    def apply(self, step: Step) -> None:
        op = step.op
        if op in self._ahead:
            self._conclude(step, self._ahead.pop(op))
        elif self._stays_here or (isinstance(op, PassStep) and op.manager.author):
            op.apply(step)
        elif self._crosses(op, lambda: self._survey(step)):
            self._cross(step)
        elif self._asks_about_opaque_op(step) or not self._apply_here(step):
            self._cross(step, is_alone=True)

    # Who runs a step.

    def _crosses(self, op: Operation, survey: Callable[[], Survey]) -> bool:
        if isinstance(op, PassStep):
            return False
        if Foreign in op.traits or (self.rerouted and _key(op) in self.rerouted):
            return True
        if isinstance(op, ApplyPatterns) and _has_target_patterns(op):
            return True
        is_pass = isinstance(op, ApplyRegisteredPass)
        if is_pass and not self.link.tool.allows_pass(testing.name_of(op)):
            return False
        if is_pass and find_pass(testing.name_of(op)) is None:
            return True
        if not (is_pass or Cleanup in op.traits) or not self._is_upstream(op):
            return False
        tidies = _is_cleanup(op) or is_conversion(testing.name_of(op))
        return survey().hides_from(is_cleanup=tidies)

    def _asks_about_opaque_op(self, step: Step) -> bool:
        if not self.link.has_opaque_ops(self.root):
            return False
        known = self.link.tool.dialects
        return any(
            isinstance(op, UnknownOp) and op.dialect in known for op in step.op.asks_about(step)
        )

    def _survey(self, step: Step, *, always: bool = False) -> Survey:
        if not (always or self.link.has_opaque_ops(self.root)):
            return Survey()
        return self.link.survey(self.root, _targets(step))

    def _is_upstream(self, op: Operation) -> bool:
        return all(each.name in upstream_ops() for each in op.walk())

    def _apply_here(self, step: Step) -> bool:
        """False if it needs what is not built, or fails on an op that only the tool knows."""
        op, said = step.op, step.interpreter.log.diagnostics
        changes, start = step.rewriter.changes, len(said)
        try:
            op.apply(step)
        except (Unsupported, Silenceable, Definite, InvalidIR) as error:
            if error is self._settled or step.engine != "builtin" or not self._may_reroute(op):
                self._settled = error
                raise
            reasons = [*said[start:], *error.diagnostics]
            if not (isinstance(error, Unsupported) or self._blames_opaque_op(step, reasons)):
                self._settled = error
                raise
            if step.rewriter.changes != changes or isinstance(op, PassStep):
                raise Reroute(_key(op)) from None
            del said[start:]
            step.results.clear()
            return False
        return True

    def _may_reroute(self, op: Operation) -> bool:
        """Ops that only hold or call other steps stay here."""
        if _key(op) in self.rerouted:  # a plugin's own pass manager does not ask who should run it
            return False
        if isinstance(op, PassStep):
            return op.name != "transform-interpreter" and self.link.tool.allows_pass(op.name)
        if isinstance(op, ApplyRegisteredPass):
            name = op.pass_name
            return find_pass(name) is None or self.link.tool.allows_pass(name)
        holds_steps = any(isinstance(each, TransformOp) for each in op.walk()[:-1])
        return self._is_upstream(op) and not (isinstance(op, Caller) or holds_steps)

    def _blames_opaque_op(self, step: Step, reasons: list[Diagnostic]) -> bool:
        """Whether a failure points at such an op, or at a target whose own body holds one."""
        if not (step.op.changes_payload() and self.link.has_opaque_ops(self.root)):
            return False
        places = {each.location for reason in reasons for each in (reason, *reason.notes)}
        targets, known = _targets(step), self.link.tool.dialects
        bodies = {target for target in targets if Isolated not in target.traits}
        return any(
            op.location in places or op.parent in bodies
            for target in targets
            for op in target.walk()
            if isinstance(op, UnknownOp) and op.dialect in known
        )

    # Crossing.

    def _cross(self, step: Step, *, is_alone: bool = False) -> None:
        op, survey = step.op, self._survey(step, always=True)
        if not is_alone and self._tidies_first(op, survey):
            with self.staying_here():
                op.apply(step)
        step.engine = "mlir-opt"
        converts = _converts(op, survey)
        if converts:
            self.link.before_conversion()
        is_watched = self.link.request.trace or step.interpreter.is_probing
        group = [op] if is_alone or is_watched else self._neighbours(step, survey)
        for together in (group, [op]):
            crossing = Crossing(self.link, self.root, step, together, converts=converts)
            if taken := crossing.run(is_last=self._ends_run(step, together[-1])):
                self._ahead = dict.fromkeys(together[1:], taken)
                return self._conclude(step, taken)
        raise AssertionError("one step always crosses")

    def _tidies_first(self, op: Operation, survey: Survey) -> bool:
        """Where both engines can clean up, the builtin one goes first: it has fewer faults."""
        is_limited = any(key.startswith("max_") for key in op.attributes if _is_set(op, key))
        has_options = isinstance(op, ApplyRegisteredPass) and bool(op.options.entries)
        is_built = not _has_target_patterns(op)
        if _key(op) in self.rerouted or is_limited or has_options:
            return False
        return is_built and _is_cleanup(op) and survey.has_structure

    def _neighbours(self, step: Step, survey: Survey) -> list[TransformOp]:
        """A conversion ends what can be tested, so it never goes with the steps before it."""
        group, converts = [step.op], _converts(step.op, survey)
        while isinstance(op := group[-1].next, TransformOp):
            if _converts(group[-1], survey):
                for name in _conversions(group[-1]):
                    survey = survey.after(name)
            is_alike = (TRUSTED in op.attributes) == (TRUSTED in step.op.attributes)
            takes_new_param = any(
                v.op in group and not OpHandle.accepts(v.type) for v in op.operands
            )
            if not (is_alike and self._crosses(op, lambda: survey)) or takes_new_param:  # noqa: B023
                break
            if self._tidies_first(op, survey) or _converts(op, survey) != converts:
                break
            group.append(op)
        return group

    def _ends_run(self, step: Step, last: Operation) -> bool:
        interpreter = step.interpreter
        outer = [each.op for each in interpreter.steps[:-1]]
        if not self.is_ending or interpreter.forks > 1 or interpreter.is_probing:
            return False
        return all(isinstance(op, Include | InlineSequence) for op in outer) and all(
            op.next and op.next.next is None for op in (*outer, last)
        )

    def _conclude(self, step: Step, taken: Taken) -> None:
        op, step.engine = step.op, "mlir-opt"
        for handle in op.results:
            step.bind(handle, taken.payloads.get(handle, ()))
        if not self._ahead:
            step.outlived = taken.stale
        if op.changes_payload():
            target = next(iter(_targets(step)), self.root)
            testing.record(step, target, taken.results[op], is_conversion=_converts(op, Survey()))
        if taken.failure:
            step.rewriter.changes += 1  # its finding is about a rewrite that was made
            raise taken.failure


def _key(op: Operation) -> StepKey:
    return op.name, None if isinstance(op, PassStep) else op.location.position


def _targets(step: Step) -> list[Operation]:
    if isinstance(step.op, PassStep):
        return [step.op.target]
    handles = [each for each in step.op.operands if OpHandle.accepts(each.type)]
    return [op for handle in handles for op in step.ops(handle)]


def _has_target_patterns(op: Operation) -> bool:
    return any(isinstance(each, PatternSet) and each.emits_target_code for each in op.walk())


def _is_set(op: Operation, key: str) -> bool:
    return op.attributes[key] is not getattr(op, "schema").defaults.get(key)  # noqa: B009


def _is_cleanup(op: Operation) -> bool:
    if isinstance(op, ApplyRegisteredPass):
        return bool(getattr(find_pass(op.pass_name), "is_cleanup", False))
    return Cleanup in op.traits


def _conversions(op: Operation) -> list[str]:
    """The names of the conversions to a target dialect that a step applies."""
    if isinstance(op, ApplyConversionPatterns):
        return [each.name for each in op.walk()]
    return (
        [op.pass_name]
        if isinstance(op, ApplyRegisteredPass) and is_conversion(op.pass_name)
        else []
    )


def _converts(op: Operation, survey: Survey) -> bool:
    if isinstance(op, ApplyConversionPatterns):
        return any(is_conversion(name.replace("_", "-")) for name in _conversions(op))
    if _conversions(op):
        return True
    name = testing.name_of(op)
    is_built = _is_cleanup(op) or (isinstance(op, ApplyRegisteredPass) and find_pass(name))
    return bool(is_built) and survey.continues_conversion(name, is_cleanup=_is_cleanup(op))
