"""A payload, and the steps that have been applied to it."""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from html import escape
from types import FrameType
from typing import Any, Literal

from transformd.interpreter import api
from transformd.interpreter.executor.verdicts import Check, Shapes
from transformd.interpreter.legality.judge import Finding, summary
from transformd.interpreter.ops.core.patterns import PatternSet
from transformd.interpreter.trace.diffs import diff
from transformd.ir.core import Diagnostic, DiagnosticError, IRMapping, Location, Operation
from transformd.ir.core.source import Source
from transformd.ir.define import Op, verify
from transformd.ir.text import parse, print_ir
from transformd.schedule.calls import Call, Patterns, attributes_of, narrow_params
from transformd.schedule.errors import ScheduleError, ScheduleHint, spell
from transformd.schedule.functions import Functions
from transformd.schedule.handles import Handle
from transformd.schedule.recording import Recording, new_script

_COLOURS = {"+": "#22863a22", "-": "#cb243122"}


@dataclass(frozen=True)
class AppliedStep:
    name: str
    diff: str | None
    """What it changed, as a unified diff. None if the schedule keeps no `diffs`."""
    ops: list[Operation] = field(repr=False)
    """Its part of the script."""

    def _repr_html_(self) -> str:
        rows = [
            f'<div style="background:{_COLOURS.get(line[:1], "none")}">{escape(line)}</div>'
            for line in (self.diff or "").splitlines()[2:]
        ]
        return f"<code>{escape(self.name)}</code><pre>{''.join(rows)}</pre>"


class Schedule(Functions):
    """Each transform op is a method: `transform.loop.unroll` is `schedule.loop.unroll(...)`.

    `check`, `shapes` and `target` are as in a request. `diffs` keeps what each step changed, which
    costs a print of the payload a step.
    """

    def __init__(
        self,
        payload: str,
        *,
        name: str = "payload",
        check: Literal["auto", "off"] = "auto",
        shapes: Shapes | None = None,
        target: Mapping[str, Any] | str | None = None,
        diffs: bool = True,
    ) -> None:
        if not isinstance(payload, str) or re.fullmatch(r"[^\n]+\.mlir", payload):
            advice = "`Path(...).read_text()` reads a file"
            raise TypeError(f"the payload is the text of the IR, and not {payload!r}: {advice}")
        if check not in ("auto", "off"):
            raise ValueError("check is 'auto' or 'off'; `compare()` runs the payload")
        request = api.Request(
            payload, payload_name=name, check=check, shapes=shapes or {}, target=target
        )
        with _reporting(is_transforming=False):
            self._recording = Recording(request)
        self._keeps_diffs = diffs
        self._lines: list[str] | None = None
        self.root = Handle(self._recording, self._recording.root)
        self.steps: list[AppliedStep] = []

    # What there is to read.

    @property
    def payload(self) -> Operation:
        """The module as it is now, to `walk()` and read."""
        return self._recording.interpreter.root

    @property
    def ir(self) -> str:
        """The payload as it is now, verified and printed."""
        with _reporting(is_transforming=True):
            verify(self.payload)
            return print_ir(self.payload)

    @property
    def script(self) -> str:
        """The steps so far, as a module that `--transform-preload-library` and a request take."""
        return print_ir(self._recording.finished_script())

    @property
    def legality(self) -> list[Finding]:
        """Each condition that a step stated, and what became of it."""
        return summary(self._recording.interpreter.judge.findings)

    def with_script(self) -> str:
        """The first payload with the script inside, for `mlir-opt --transform-interpreter`."""
        request = replace(self._recording.request, entry_point=None, target=None, check="off")
        file = parse(api.run(request).ir or "")
        file.regions[0].entry.insert(IRMapping().clone(self._recording.finished_script()))
        text = print_ir(file)
        report = api.run(replace(self._recording.request, payload=text, check="off"))
        if report.status != "ok":
            raise ScheduleError(report.status, report.diagnostics)
        if report.ir != self.ir:
            raise ValueError("the steps would also reach a script inside the module: use `script`")
        return text

    def compare(self) -> Check:
        """Runs the first payload and the present one on the same inputs. Raises if they differ."""
        request = self._recording.request
        report = api.compare(api.CompareRequest(request.payload, self.ir, request.shapes))
        if report.status != "ok":
            raise ScheduleError(report.status, report.diagnostics)
        return report.check

    def __str__(self) -> str:
        return self.ir

    def __repr__(self) -> str:
        return f"<Schedule of {self._recording.request.payload_name}: {len(self.steps)} steps>"

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.ir)}</pre>"

    # Changing it.

    def undo(self) -> None:
        """Takes back the last step. The handles that it consumed are valid again."""
        if not self.steps:
            raise IndexError("there is no step to undo")
        self._recording.withdraw(self.steps.pop().ops)
        self._lines = None

    def apply_text(self, text: str, /, **handles: Handle) -> list[Handle]:
        """Applies transform ops written in MLIR, in which `%NAME` is the handle of that keyword.

        Returns the results of the last op.
        """

        def append(call: Call) -> None:
            values = [call.value_of(handle, name) for name, handle in handles.items()]
            pairs = zip(handles, values, strict=True)
            script = new_script(", ".join(f"%{name}: {value.type}" for name, value in pairs), text)
            [sequence] = script.regions[0].entry
            block, mapping = sequence.regions[0].entry, IRMapping()
            mapping.values.update(zip(block.arguments, values, strict=True))
            for op in block.without_terminator():
                call.ops.append(mapping.clone(op))
                self._recording.append(call.ops[-1])
                verify(call.ops[-1])
            if not call.ops:
                raise ValueError("the text holds no transform op")

        return [Handle(self._recording, value) for value in self._step(append).results]

    def _call(self, kind: type[Op], given: Mapping[str, Any]) -> Any:
        if issubclass(kind, PatternSet):
            return Patterns(kind, attributes_of(kind, given))
        op = self._step(lambda call: call.append(kind, given))
        assert isinstance(op, Op)
        if given.get("results") is None:
            narrow_params(self._recording, op)
        found: list[Any] = []
        for result in kind.schema.results:
            handles = [Handle(self._recording, op.results[at]) for at in op.positions(result.name)]
            found.append(handles if result.arity == "many" else next(iter(handles), None))
        return tuple(found) if len(found) > 1 else next(iter(found), None)

    def _step(self, append: Callable[[Call], object]) -> Operation:
        recording, call = self._recording, Call(self._recording, _caller())
        with _reporting(is_transforming=False):
            try:
                append(call)
            except BaseException:
                for op in reversed(call.ops):
                    op.erase()
                raise
        before, self._lines = self._look(), None
        log = recording.interpreter.log
        said, printed, hinted = len(log.diagnostics), len(log.output), set(log.hints)
        with _reporting(is_transforming=True, earlier=lambda: log.diagnostics[said:]):
            recording.run(call.ops)
        self._lines = self._look() if recording.camera.is_stale else before
        change = diff(before, self._lines) if self._keeps_diffs else None
        self.steps.append(AppliedStep(call.ops[-1].name, change, call.ops))
        sys.stdout.write("".join(log.output[printed:]))
        for diagnostic in log.diagnostics[said:]:
            print(spell(diagnostic), file=sys.stderr)
        for key in log.hints:
            if key not in hinted:
                _warn(log.hints[key], call.location)
        if change:
            _show_in_notebook(self.steps[-1])
        return call.ops[-1]

    def _look(self) -> list[str]:
        if not self._keeps_diffs:
            return []
        return self._recording.camera.take().lines if self._lines is None else self._lines


@contextmanager
def _reporting(
    *, is_transforming: bool, earlier: Callable[[], list[Diagnostic]] = list
) -> Iterator[None]:
    try:
        yield
    except DiagnosticError as error:
        status = api.status_of(error, is_transforming=is_transforming)
        causes = [each for each in earlier() if each.severity == "error"]
        raise ScheduleError(status, [*causes, *error.diagnostics]) from error.__cause__


def _caller() -> Location:
    """The line of the user's Python, which is then where a diagnostic points."""
    frame: FrameType = sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return Location(Source(frame.f_code.co_filename, "", frame.f_lineno))


def _warn(hint: Diagnostic, location: Location) -> None:
    assert location.position
    text = f"{hint.message} [{hint.code}]" + (f"; {hint.help}" if hint.help else "")
    warnings.warn_explicit(text, ScheduleHint, location.position.file, location.position.line)


def _show_in_notebook(step: AppliedStep) -> None:
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        sys.modules["IPython.display"].display(step)
