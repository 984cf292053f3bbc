"""Records each step of a run, within fixed bounds."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import groupby
from time import perf_counter
from typing import Any

from transformd.interpreter.engine import Silenceable, Step
from transformd.interpreter.engine.handles import ParamType, ValueHandleType
from transformd.interpreter.engine.interpreter import Observer
from transformd.interpreter.legality.judge import summary
from transformd.interpreter.passes.manager import PassStep
from transformd.interpreter.trace.diffs import diff, differing_parts
from transformd.interpreter.trace.input_ops import NO_OP
from transformd.interpreter.trace.records import Change, HandleState, StepRecord, Target, Trace
from transformd.interpreter.trace.snapshots import Camera, Snapshot
from transformd.interpreter.trace.written_names import WrittenNames
from transformd.ir.core import DiagnosticError, LimitExceeded, Operation, Value
from transformd.ir.core.budget import MIB

_MOST_STEPS = 2_000
_MOST_MAPPED_LOOPS = 200
_MOST_TARGETS = 100
_MOST_BUFFERS = 2_000
_LONGEST_PARAM = 200
_MOST_LINES_COMPARED = 4_000_000
_MOST_ORIGINS = 2_000_000
_MOST_KEPT = {"ir": 4 * MIB, "diff": 4 * MIB}
_WALKS = ("transform.collect_matching", "transform.foreach_match")


class Tracer(Observer):
    """Its `camera` must listen to the rewriter for as long as the script runs."""

    def __init__(self, root: Operation) -> None:
        self._names = WrittenNames()
        self.camera = Camera(root, self._names)
        self.trace = Trace(input_ops=self.camera.inputs.records)
        self.steps_begun = 0
        """Those past the bound too, but not those that were taken out."""
        self._running: list[tuple[StepRecord | None, float]] = []
        self._undone: tuple[StepRecord, Snapshot] | None = None
        self._overhead = 0.0
        self._mapped_loops = 0
        self._compared = self._origins_kept = 0
        self._kept = dict.fromkeys(_MOST_KEPT, 0)
        self._snapshot = self._shown = self._last = self.camera.take()
        self.trace.ir_before = self._keep("ir", self._snapshot.text)
        self.trace.origins_before = _runs(self._snapshot)

    def started(self, step: Step) -> None:
        record = None
        self.steps_begun += 1
        self._record_undoing()
        if len(self.trace.steps) < _MOST_STEPS:
            began = perf_counter()
            consumed = [self._names[handle] for handle in step.consumed]
            record = StepRecord(step.op.name, step.op.location, len(self._running), consumed)
            self.trace.steps.append(record)
            self._last = self._look()
            record.operands = [self._operand(step, h) for h in dict.fromkeys(step.op.operands)]
            if isinstance(step.op, PassStep):
                record.operands = [HandleState("anchor", "op", 1, [self._target(step.op.target)])]
            self._overhead += perf_counter() - began
        else:
            self._omit(f"steps after the first {_MOST_STEPS:,}")
        self._running.append((record, perf_counter() - self._overhead))

    def finished(self, step: Step, failure: DiagnosticError | None) -> None:
        (record, began), now = self._running.pop(), perf_counter()
        if record is None:
            return
        record.time_ms = round((now - self._overhead - began) * 1e3, 3)
        record.legality, record.engine = summary(step.findings), step.engine
        record.buffers = step.buffers[:_MOST_BUFFERS]
        if len(step.buffers) > _MOST_BUFFERS:
            self._omit(f"a step's allocations and copies after the first {_MOST_BUFFERS:,}")
        self._record_mappings(record, step)
        if failure:
            is_silenceable = isinstance(failure, Silenceable)
            record.outcome = "silenceable_failure" if is_silenceable else "definite_failure"
            record.message = failure.diagnostic.message
        if not isinstance(failure, LimitExceeded):  # which may strike in the middle of a rewrite
            self._record_undoing()
            before = self._last
            self._record_payload(record)
            record.results = [self._state(h, step.results.get(h, [])) for h in step.op.results]
            if isinstance(failure, Silenceable):
                self._note_failure(step, record, before)
        self._overhead += perf_counter() - now

    def _record_mappings(self, record: StepRecord, step: Step) -> None:
        for each in step.mappings:
            self._mapped_loops += len(each.loops)
            if self._mapped_loops <= _MOST_MAPPED_LOOPS:
                record.mappings = [*record.mappings, each]
            else:
                self._omit(f"GPU mappings after the first {_MOST_MAPPED_LOOPS} loops")

    def _note_failure(self, step: Step, record: StepRecord, before: Snapshot) -> None:
        owner = next((each.op.name for each in step.interpreter.steps[-2:-1]), None)
        if owner == "transform.alternatives":
            self._undone = record, before
        elif owner in _WALKS and step.interpreter.is_probing and step.op.previous is None:
            # A matcher is tried on every op, which would crowd out the steps that do something.
            while self.trace.steps.pop() is not record:
                pass
            self.steps_begun = len(self.trace.steps)
            self._omit("the tries of a matcher that failed at its first op")

    def _record_undoing(self) -> None:
        """The step that failed a region of `alternatives` also shows that region being undone."""
        if self._undone:
            (record, before), self._undone = self._undone, None
            if self._look().lines != self._last.lines:
                self._last, record.diff, record.changes = before, None, []
                record.message = f"{record.message}; the region's changes are undone"
                self._record_payload(record)

    def ended(self) -> None:
        last = self.camera.take()
        self.trace.ir_after, self.trace.origins_after = last.text, _runs(last)

    def failed(self, failure: DiagnosticError) -> None:
        if not isinstance(failure, LimitExceeded):
            last = self.camera.take_verified()
            self.trace.ir_at_failure, self.trace.origins_after = last.text, _runs(last)

    def _look(self) -> Snapshot:
        if self.camera.is_stale and self._compared > _MOST_LINES_COMPARED:
            self._omit(f"diffs and lines after {_MOST_LINES_COMPARED:,} lines of IR were compared")
            self._snapshot = replace(self._snapshot, owners=[])
        elif self.camera.is_stale:
            self._snapshot = self.camera.take()
            self._compared += len(self._snapshot.lines)
        return self._snapshot

    def _record_payload(self, record: StepRecord) -> None:
        now = self._look()
        if now.lines != self._last.lines:
            record.diff = self._keep("diff", diff(self._last.lines, now.lines))
            record.changes = _changes(self._last, now)
        if not now.reads_as(self._shown):
            has_room = self._kept["ir"] <= _MOST_KEPT["ir"]
            record.ir = self._keep("ir", now.text) if has_room else None
            record.origins = self._keep_origins(now)
        self._shown = self._last = now

    def _keep_origins(self, snapshot: Snapshot) -> list[int] | None:
        if self._origins_kept > _MOST_ORIGINS:
            self._omit(f"each step's origins after the first {_MOST_ORIGINS:,} numbers")
            return None
        runs = _runs(snapshot)
        self._origins_kept += len(runs)
        return runs

    def _keep(self, field: str, text: str) -> str | None:
        self._kept[field] += len(text)
        if self._kept[field] <= _MOST_KEPT[field]:
            return text
        self._omit(f"each step's {field} after the first {_MOST_KEPT[field] // MIB} MiB")
        return None

    def _omit(self, what: str) -> None:
        if what not in self.trace.trace_omits:
            self.trace.trace_omits.append(what)

    def _operand(self, step: Step, handle: Value) -> HandleState:
        bindings = step.interpreter.bindings
        if handle in bindings and handle not in bindings.invalidated:
            return self._state(handle, bindings[handle])
        return replace(self._state(handle, []), is_invalidated=True)

    def _state(self, handle: Value, payload: list[Any]) -> HandleState:
        name, shown = self._names[handle], payload[:_MOST_TARGETS]
        if isinstance(handle.type, ParamType):
            values = [Target(str(each)[:_LONGEST_PARAM]) for each in shown]
            return HandleState(name, "param", len(payload), values)
        is_value = isinstance(handle.type, ValueHandleType)
        targets = [self._target(each) for each in shown]
        return HandleState(name, "value" if is_value else "op", len(payload), targets)

    def _target(self, entity: Any) -> Target:
        op, role = entity, ""
        if isinstance(entity, Value):
            op = entity.op or (entity.block and entity.block.parent)
            role = f"{'result' if entity.op else 'argument'} #{entity.index} of "
        places = (self._snapshot.line_of.get(each) for each in (op, *op.ancestors()))
        line, input_op = next(filter(None, places), None), self.camera.inputs.number(op.location)
        return Target(role + op.name, line, entity.location, input_op)


def _runs(snapshot: Snapshot) -> list[int]:
    return [each for op, lines in groupby(snapshot.origins) for each in (op, len([*lines]))]


def _changes(before: Snapshot, after: Snapshot) -> list[Change]:
    old, new = (
        Counter(zip(side.origins[part], side.lines[part], strict=True))
        for side, part in zip(
            (before, after), differing_parts(before.lines, after.lines), strict=True
        )
    )
    added, removed = (Counter(op for op, _ in each.elements()) for each in (new - old, old - new))
    return [Change(op, added[op], removed[op]) for op in sorted(added | removed) if op != NO_OP]
