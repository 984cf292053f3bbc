"""A script that runs as it is written. It can be run again from the start, which undoes a step."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from transformd.interpreter import api, plugins
from transformd.interpreter.engine import StrictTracking
from transformd.interpreter.engine.bindings import TransformState
from transformd.interpreter.engine.entry import DEFAULT_ENTRY_POINT, remove_script
from transformd.interpreter.engine.libraries import WITH_NAMED_SEQUENCE
from transformd.interpreter.engine.linking import CONSUMED, READONLY
from transformd.interpreter.engine.tracking import Tracker
from transformd.interpreter.ops.core.calls import consumers
from transformd.interpreter.trace.snapshots import Camera
from transformd.ir.core import UNIT, ArrayAttr, DiagnosticError, DictionaryAttr, Operation, Value
from transformd.ir.rewrite import Listener
from transformd.ir.text import parse
from transformd.schedule.errors import ScheduleError

_SILENCE = "transform.silence_tracking_failures"


def new_script(arguments: str = "%root: !transform.any_op", body: str = "") -> Operation:
    """A module with one named sequence. The lines of `body` keep their numbers."""
    head = f"transform.named_sequence @{DEFAULT_ENTRY_POINT}({arguments})"
    text = (
        f"module attributes {{{WITH_NAMED_SEQUENCE}}} {{ {head} {{\n{body}\ntransform.yield }} }}"
    )
    return parse(text, "script", first_line=0)


class Recording:
    def __init__(self, request: api.Request) -> None:
        self.request = request
        self.script = new_script()
        [self.sequence] = self.script.regions[0].entry
        self.body = self.sequence.regions[0].entry
        [self.root] = self.body.arguments
        self._restart()

    def _restart(self) -> None:
        interpreter = self.interpreter = api.start(self.request)
        rewriter, bindings = interpreter.rewriter, interpreter.bindings
        remove_script(rewriter, interpreter.root, interpreter.libraries)
        self.camera, self._losses = Camera(interpreter.root), _Losses(bindings)
        rewriter.listeners += [self._losses, Tracker(bindings, interpreter.steps), self.camera]
        bindings.bind(self.root, [interpreter.root])
        self._handles = [self.root]
        for op in self.body.without_terminator():
            self._execute(op)

    def append(self, op: Operation) -> None:
        self.body.insert(op, self.body.terminator)

    def run(self, ops: Sequence[Operation]) -> None:
        """Runs the last ops of the script. If one fails, it is as if none had been appended."""
        try:
            for op in ops:
                self._execute(op)
        except BaseException as error:
            self.withdraw(ops)
            if isinstance(error, Exception) and not isinstance(error, DiagnosticError):
                raise plugins.blame(error, ops[0].location) or error from error.__cause__
            raise

    def withdraw(self, ops: Sequence[Operation]) -> None:
        """Takes back the last ops of the script, and what they did."""
        for op in reversed(ops):
            op.erase()
        self._restart()

    def _execute(self, op: Operation) -> None:
        """Any handle may be used later, so each is followed; to lose one is no failure yet."""
        for inner in op.walk():
            for handle in inner.operands:
                if self.why_invalid(handle) == "lost":
                    raise self._lost(handle, inner)
        self._handles = [each for each in self._handles if not self.why_invalid(each)]
        end, is_strict = self.body.terminator, StrictTracking in op.traits
        self._losses.step = op if is_strict and _SILENCE not in op.attributes else None
        end.set_operands(self._handles)
        if self._losses.step:
            op.attributes[_SILENCE] = UNIT
        try:
            self.interpreter.execute(op)
        finally:
            end.set_operands(())
            if self._losses.step:
                del op.attributes[_SILENCE]
        self._handles += op.results

    def _lost(self, handle: Value, user: Operation) -> DiagnosticError:
        step, replaced = self._losses.culprits[handle]
        error = DiagnosticError(
            "tracking listener failed to find replacement op during application of this "
            "transform op",
            step.location,
            "match the op again after this step",
        )
        return error.note("the handle is used here", user.location).note(
            "replaced op", replaced.location
        )

    def why_invalid(self, handle: Value) -> str | None:
        bindings = self.interpreter.bindings
        if handle not in bindings:
            return "undone"
        if handle in bindings.invalidated:
            return "invalidated"
        return "lost" if handle in self._losses.culprits else None

    def payload_of(self, handle: Value) -> list[Any]:
        if why := self.why_invalid(handle):
            stale = self.interpreter.bindings.invalidated.get(handle)
            maker = handle.op or self.sequence
            error = (
                stale.at(maker)
                if stale
                else DiagnosticError(f"the handle is {why}", maker.location)
            )
            raise ScheduleError("failed", error.diagnostics)
        return list(self.interpreter.bindings[handle])

    def finished_script(self) -> Operation:
        """The script, with its argument marked as the steps so far use it."""
        mark = DictionaryAttr.of({CONSUMED if consumers(self.root) else READONLY: UNIT})
        self.sequence.attributes["arg_attrs"] = ArrayAttr((mark,))
        return self.script


class _Losses(Listener):
    """Finds the handles that the tracker, which listens after this, could not move on."""

    def __init__(self, bindings: TransformState) -> None:
        self.bindings = bindings
        self.step: Operation | None = None
        self.culprits: dict[Value, tuple[Operation, Operation]] = {}
        """For each lost handle, the step and the payload op that it replaced."""
        self._replaced: set[Operation] = set()

    def replacing(self, op: Operation, values: list[Value]) -> None:
        if self.step and self.bindings.holders(op):
            self._replaced.add(op)

    def erasing(self, op: Operation) -> None:
        if self.step and op in self._replaced:
            for handle in self.bindings.holders(op):
                self.culprits.setdefault(handle, (self.step, op))
