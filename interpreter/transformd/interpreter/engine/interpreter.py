"""Runs transform ops. `execute` alone charges the budget, checks handles and binds results."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from typing import TYPE_CHECKING, Any

from transformd.interpreter.engine.bindings import TransformState
from transformd.interpreter.engine.declare import StrictTracking, TransformOp
from transformd.interpreter.engine.failures import Definite, Silenceable
from transformd.interpreter.engine.handles import (
    CheckedHandleType,
    ParamType,
    ValueHandleType,
    misfit,
    wrong_kind,
)
from transformd.interpreter.engine.hints import hint_unknown_attributes
from transformd.interpreter.engine.invalidation import Consumption
from transformd.interpreter.engine.libraries import Libraries
from transformd.interpreter.engine.log import Log
from transformd.interpreter.engine.step import Step
from transformd.interpreter.engine.tracking import Tracker
from transformd.interpreter.legality.judge import judge_of
from transformd.ir.core import (
    Attribute,
    Block,
    DiagnosticError,
    Operation,
    UnknownOp,
    Unsupported,
    Value,
)
from transformd.ir.rewrite import Rewriter

if TYPE_CHECKING:
    from transformd.interpreter.tuning.target import Target

Recovery = Callable[[Silenceable], None]


class Observer:
    """Hears of each step. A step that holds others starts before them and finishes after."""

    def started(self, step: Step) -> None:
        pass

    def finished(self, step: Step, failure: DiagnosticError | None) -> None:
        pass


class Interpreter:
    def __init__(
        self,
        root: Operation,
        rewriter: Rewriter,
        libraries: Libraries,
        log: Log,
        observers: Sequence[Observer] = (),
    ) -> None:
        self.root = root
        self.rewriter = rewriter
        self.libraries = libraries
        self.log = log
        self.judge = judge_of(rewriter)
        self.observers = observers
        self.bound: list[list[Any]] = []
        """What the entry point's arguments after the first point at."""
        self.target: Target | None = None
        self.knobs: Mapping[Operation, Attribute] = {}
        """The request's selections for the tune ops. They go before the ops' own."""
        self.dispatch: Callable[[Step], None] | None = None
        """Applies each step in its place, where there is another engine to choose."""
        self.bindings = TransformState()
        self.steps: list[Step] = []
        self.is_probing = False
        self.forks = 0
        self._called: set[Block] = set()
        self._inspected: set[Operation] = set()

    def fork(self, root: Operation) -> Interpreter:
        """One for another script of the same run. It has no handles yet."""
        other = copy(self)
        other.root, other.bindings, other.steps = root, TransformState(), []
        other.forks += 1
        return other

    def run(self, body: Block, arguments: Sequence[Sequence[Any]]) -> None:
        for argument, payload in zip(body.arguments, arguments, strict=True):
            if wanted := wrong_kind(argument.type, payload):
                raise Definite(
                    f"wrong kind of value provided for {wanted}",
                    argument.location,
                    "`op.name` binds ops, `^op.name` their results, and `#1;2` integers",
                )
        with self.rewriter.listening(Tracker(self.bindings, self.steps)):
            self.call(body, arguments)

    def call(
        self, body: Block, arguments: Sequence[Iterable[Any]], on_failure: Recovery | None = None
    ) -> list[list[Any]]:
        """As `run_block`, for the body of a named sequence."""
        with self.frame(body):
            return self.run_block(body, arguments, on_failure)

    @contextmanager
    def frame(self, body: Block) -> Iterator[None]:
        """The time during which a named sequence runs."""
        if body in self._called:
            raise Definite("recursion not allowed in named sequences", self.steps[-1].op.location)
        self._called.add(body)
        self.bindings.frame += 1
        try:
            yield
        finally:
            self.bindings.frame -= 1
            self._called.remove(body)

    def run_block(
        self, block: Block, arguments: Sequence[Iterable[Any]], on_failure: Recovery | None = None
    ) -> list[list[Any]]:
        """Returns what the block yields. With `on_failure`, it goes on past silenceable ones."""
        with self.scope(block, arguments) as ops:
            for op in ops:
                try:
                    self.execute(op)
                except Silenceable as failure:
                    if on_failure is None:
                        raise
                    on_failure(failure)
            return self.yielded(block)

    @contextmanager
    def scope(self, block: Block, arguments: Sequence[Iterable[Any]]) -> Iterator[list[Operation]]:
        """Keeps a block's handles alive, for an op that executes the given ops itself."""
        ops = block.without_terminator()
        if not ops:  # or a loop over empty blocks would be free
            self.rewriter.budget.charge_step(block.terminator.location)
        try:
            for argument, payload in zip(block.arguments, arguments, strict=True):
                self._bind(argument, list(payload))
            yield ops
        finally:
            for handle in (*block.arguments, *(value for op in ops for value in op.results)):
                self.bindings.release(handle)

    def yielded(self, block: Block) -> list[list[Any]]:
        """A handle whose op has not run yields nothing."""
        bindings = self.bindings
        return [list(bindings[h]) if h in bindings else [] for h in block.terminator.operands]

    @contextmanager
    def probing(self) -> Iterator[None]:
        """Marks a time in which failure is an answer, and nobody will read the message."""
        was_probing, self.is_probing = self.is_probing, True
        try:
            yield
        finally:
            self.is_probing = was_probing

    def execute(self, op: Operation) -> None:
        if not isinstance(op, TransformOp):
            kind = Unsupported if isinstance(op, UnknownOp) else Definite
            raise kind(
                f"'{op.name}' is not a transform op that can be run",
                op.location,
                "a script holds only transform ops; `transform.param.constant` makes a number",
            )
        budget = self.rewriter.budget
        budget.charge_step(op.location)
        budget.check_nesting(len(self.steps), op.location)
        if op not in self._inspected:
            self._inspected.add(op)
            hint_unknown_attributes(self.log, op)
        step = Step(self, op)
        self.steps.append(step)
        for observer in self.observers:
            observer.started(step)
        failure = None
        try:
            self._apply_legally(step)
        except DiagnosticError as error:
            failure = error
            raise
        finally:
            for observer in self.observers:
                observer.finished(step, failure)
            self.steps.pop()

    def _apply_legally(self, step: Step) -> None:
        self.judge.begin(step.op)
        try:
            self._apply(step)
        except DiagnosticError as failure:
            step.findings = self.judge.end(has_failed=True)
            if isinstance(failure, Silenceable):  # what it did to its other targets stays
                self.judge.enforce()
            raise
        finally:
            for message, help in self.judge.declined[:1]:
                step.hint("left-in-place", message, help)
            self.judge.declined.clear()
        step.findings = self.judge.end(has_failed=False)
        self.judge.enforce()

    def _apply(self, step: Step) -> None:
        op = step.op
        failure: Silenceable | None
        try:
            self._check_handles(step)
            (self.dispatch or op.apply)(step)
        except Silenceable as error:
            failure = error
        else:
            is_silenced = "transform.silence_tracking_failures" in op.attributes
            failure = step.lost_track if StrictTracking in op.traits and not is_silenced else None
        self.bindings.invalidated.update(step.invalidated)
        for handle in step.consumed:
            self.bindings.clear(handle)
        for result in op.results:
            self._bind(result, step.results.get(result, []))
        self.bindings.invalidated.update(step.outlived)
        if failure:
            raise failure

    def _check_handles(self, step: Step) -> None:
        op, consumed = step.op, step.op.consumed_positions()
        for position, handle in enumerate(op.operands):
            if handle not in self.bindings:
                raise step.abort(f"operand #{position} is not made by a transform op of this run")
            stale = self.bindings.invalidated.get(handle)
            if stale is None and not op.allows_repeated_handles:
                stale = step.invalidated.get(handle)
            if stale:
                raise stale.at(op)
            if position in consumed:
                found = Consumption(self.bindings, op, position).invalidated()
                step.invalidated = found | step.invalidated
        if not op.allows_repeated_handles:
            for position in consumed:
                self._check_distinct(step, position)

    def _check_distinct(self, step: Step, position: int) -> None:
        handle, seen = step.op.operands[position], set()
        for entity in () if isinstance(handle.type, ParamType) else self.bindings[handle]:
            if entity in seen:
                kind = "value" if isinstance(handle.type, ValueHandleType) else "op"
                raise step.fail(
                    f"a handle passed as operand #{position} and consumed by this operation "
                    "points to a payload entity more than once",
                    "`transform.merge_handles deduplicate` removes the repeats",
                ).note(f"repeated target {kind}", entity.location)
            seen.add(entity)

    def _bind(self, handle: Value, payload: list[Any]) -> None:
        if self.bindings.heirs:
            payload = [self.bindings.heir_of(each, handle.location) for each in payload]
        if fault := misfit(handle.type, payload):
            message, op = fault
            wider = "any_param" if isinstance(handle.type, ParamType) else "any_op"
            failure = Definite(message, handle.location, f"!transform.{wider} takes any")
            role = "offending" if isinstance(handle.type, CheckedHandleType) else "payload"
            raise failure.note(f"{role} operation", op.location) if op else failure
        self.bindings.bind(handle, payload)
