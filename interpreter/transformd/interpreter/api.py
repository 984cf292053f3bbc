"""`run(request)`: the one way in, for HTTP, the command line and Python callers."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import field, replace
from typing import TYPE_CHECKING, Literal

from transformd.interpreter import checking, plugins
from transformd.interpreter.debugging import Debugger, is_asked_for, verify_roundtrip
from transformd.interpreter.debugging import Dump as Dump
from transformd.interpreter.engine.entry import remove_script, run_script
from transformd.interpreter.engine.interpreter import Interpreter
from transformd.interpreter.engine.libraries import WITH_NAMED_SEQUENCE, Libraries
from transformd.interpreter.engine.log import Log, Query
from transformd.interpreter.executor.meter import DEFAULT_WORK, REQUESTED_WORK
from transformd.interpreter.executor.verdicts import Check, Shapes
from transformd.interpreter.legality.judge import Finding, Judge, Mismatch, Unverified, summary
from transformd.interpreter.ops.core.sequences import script_warnings
from transformd.interpreter.passes.manager import PassManager
from transformd.interpreter.passes.pipeline import Stage, parse_pipeline
from transformd.interpreter.passes.registered.transform_preload_library import (
    libraries_at,
    preloaded_paths,
)
from transformd.interpreter.passes.scheduling import schedule
from transformd.interpreter.request import Request as Request
from transformd.interpreter.tuning.knobs import Knob, settle
from transformd.interpreter.tuning.target import Target
from transformd.ir.core import (
    UNIT,
    Attribute,
    Budget,
    Diagnostic,
    DiagnosticError,
    InvalidIR,
    LimitExceeded,
    Limits,
    Location,
    Operation,
    Unsupported,
)
from transformd.ir.core.record import record
from transformd.ir.core.source import Source
from transformd.ir.core.uniquer import forget_recent
from transformd.ir.define import verify
from transformd.ir.dialects.builtin import layout_conflicts
from transformd.ir.rewrite import Rewriter
from transformd.ir.text import parse, print_ir

if TYPE_CHECKING:
    from transformd.interpreter.crossing.tool import Release
    from transformd.interpreter.trace.records import TilingRecord, Trace
    from transformd.interpreter.trace.tilings import TilingRecorder
    from transformd.interpreter.trace.tracer import Tracer

Status = Literal["ok", "invalid", "failed", "mismatch", "unverified", "unsupported", "limit"]

_OBJECTS_BEFORE_COLLECTING = 100_000


@record
class CompareRequest:
    """The fields of `POST /v1/check`."""

    before: str
    after: str
    shapes: Shapes = field(default_factory=dict)
    before_name: str = "before"
    after_name: str = "after"
    limits: Limits = field(default_factory=Limits)
    is_requested: bool = True
    """A check that nobody asked for gets a smaller budget."""


@record
class Report:
    status: Status
    ir: str | None
    output: str
    diagnostics: list[Diagnostic]
    hints: list[Diagnostic]
    check: Check
    trace: Trace | None = None
    engine: Literal["builtin", "mlir-opt"] = "builtin"
    queries: Sequence[Query] = ()
    knobs: Sequence[Knob] = ()
    tilings: Sequence[TilingRecord] | None = None
    legality: Sequence[Finding] = ()
    pinned_script: str | None = None
    tool: Release | None = None
    """The other tool, if it had a part in the run."""
    dumps: Sequence[Dump] = ()


def run(request: Request) -> Report:
    return report_of(Job(request))


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """IR lives until its job ends, and Python's own pace spends a fifth of a large job on it."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _OBJECTS_BEFORE_COLLECTING:
        yield
        return
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_collecting_seldom()
def report_of(job: Job) -> Report:
    status: Status = "ok"
    ir = None
    try:
        ir = _run_within_memory_and_stack(job)
    except DiagnosticError as error:
        status = status_of(error, is_transforming=job.is_transforming)
        if status == "mismatch" and job.check.verdict != "different":
            refuted = job.judge.objection()
            job.check = checking.refutation(refuted) if refuted else job.check
        job.log.diagnostics += error.diagnostics
        if job.tracer:
            job.tracer.failed(error)
    job.debugger.ended()
    log = job.log
    trace = job.tracer.trace if job.tracer else None
    hints = [*log.hints.values(), *job.speed.hints.values()]
    return Report(
        status,
        ir,
        "".join(log.output),
        log.diagnostics,
        hints,
        job.check,
        trace,
        queries=[*log.queries],
        knobs=job.knobs,
        tilings=job.recorder.records if job.recorder else None,
        legality=summary(job.judge.findings),
        pinned_script=ir and job.pinned_script,
        dumps=job.debugger.dumps,
    )


def compare(request: CompareRequest) -> Report:
    """Whether two payloads compute the same, whichever compiler made them. It returns no IR."""
    return report_of(_Comparison(request))


def start(request: Request) -> Interpreter:
    """Reads the payload, for a caller that then executes transform ops one at a time."""
    return Job(request).prepare(may_change=True)


def status_of(error: DiagnosticError, *, is_transforming: bool) -> Status:
    if isinstance(error, Mismatch):
        return "mismatch"
    if isinstance(error, Unverified):
        return "unverified"
    if isinstance(error, Unsupported):
        return "unsupported"
    if isinstance(error, LimitExceeded):
        return "limit"
    return "invalid" if isinstance(error, InvalidIR) and not is_transforming else "failed"


def read(text: str, name: str, budget: Budget | None = None) -> Operation:
    """A payload to run, verified and with no script, or raises a `DiagnosticError`."""
    plugins.load_all()
    root = parse(text, name, budget, skip_scripts=True)
    verify(root, budget=budget)
    return root


def _run_within_memory_and_stack(job: Job) -> str | None:
    """The last resort, for a machine with less room than the stated limits need."""
    start = Location(Source(job.request.payload_name, "", job.request.first_line))
    try:
        return job.run()
    except (MemoryError, RecursionError) as error:
        lacking = _memory_limit() if isinstance(error, MemoryError) else "this process's stack"
    except DiagnosticError:
        raise
    except Exception as error:
        if blamed := plugins.blame(error, start):
            raise blamed from error
        raise
    forget_recent()
    raise LimitExceeded(f"exceeded the limit of {lacking}", start)


def _memory_limit() -> str:
    if sys.platform != "win32":
        import resource

        most, _ = resource.getrlimit(resource.RLIMIT_AS)
        if most != resource.RLIM_INFINITY:
            return f"{most >> 20} MiB of memory"
    return "this process's memory"


class Job:
    """One run in the builtin engine. `two_engines` extends it with another tool."""

    def __init__(self, request: Request, probe: checking.Probe | None = None) -> None:
        plugins.load_all()
        self.probe = probe
        self.check = Check("not_checked", "the run ended before the check")
        self.request = request
        self.budget = Budget(request.limits)
        self.rewriter = Rewriter(self.budget)
        self.judge = Judge(self.rewriter, request.shapes, trusts_all=request.check == "off")
        self.log = Log()
        self.libraries = Libraries()
        self.is_transforming = False
        self.tracer: Tracer | None = None
        self.recorder: TilingRecorder | None = None
        self.target: Target | None = None
        self.knobs: list[Knob] = []
        self.pinned_script: str | None = None
        self.speed = Log()
        """Hints on speed, kept apart since `strict` does not fail on them."""
        self.debugger = Debugger(request, self.log)
        self.selections: dict[Operation, Attribute] = {}

    def run(self) -> str | None:
        if self.request.check == "on":
            text = self._with_second_opinion()
        else:
            text = self.print(self._transform())
            reason = "each step decides its own legality, and no function was run"
            self.check = Check(
                "not_checked", "the check is off" if self.judge.trusts_all else reason
            )
        if self.tracer:
            self.tracer.ended()
        if self.request.strict:
            self.log.require_no_hints()
        return text

    def _with_second_opinion(self) -> str:
        """A step's objection waits for the test, which may add the numbers that differ."""
        try:
            with self.judge.deferring():
                root = self._transform()
            text = self.print(root)
        except DiagnosticError:
            self.judge.enforce()
            raise
        with self.debugger.timing("Check"):
            self.check = self.compare_with_original(root)
        if self.check.verdict == "different":
            raise checking.mismatch(self.check, self.judge.findings)
        self.judge.enforce()
        return text

    def compare_with_original(self, root: Operation) -> Check:
        request = replace(self.request, trace=False, tilings=False, check="off")
        budget = Budget(request.limits)
        return checking.check_result(
            self.parse(request.payload, request.payload_name, budget, request.first_line),
            root,
            request.shapes,
            replay=lambda probe: self.again(request, probe)._transform(),
        )

    def parse(self, text: str, name: str, budget: Budget, first_line: int = 1) -> Operation:
        return parse(text, name, budget, first_line)

    def print(self, root: Operation) -> str:
        if self.request.printing.bytecode:
            advice = (
                "give `--mlir-opt mlir-opt-22`, or pipe the text to `mlir-opt-22 -emit-bytecode`"
            )
            raise Unsupported("the builtin engine does not write bytecode", root.location, advice)
        with self.debugger.timing("Output"):
            return print_ir(root, self.request.printing, self.budget)

    def schedule(self, stages: Sequence[Stage]) -> Callable[[PassManager, Operation], None]:
        """Refuses a wrong pipeline at once, and returns what will run it."""
        passes = schedule(stages)
        self.debugger.scheduled(passes)
        return lambda manager, root: manager.run(passes, root)

    def again(self, request: Request, probe: checking.Probe) -> Job:
        return Job(request, probe)

    def _transform(self) -> Operation:
        request = self.request
        stages = [stage for text in request.passes for stage in parse_pipeline(text)]
        run_passes = self.schedule(stages)
        may_change = bool(stages) or request.entry_point is not None
        interpreter = self.prepare(may_change=may_change, preloaded=preloaded_paths(stages))
        root, rewriter = interpreter.root, self.rewriter
        if request.entry_point is not None:
            with self.debugger.timing("Script"):
                self._run_script(interpreter.fork(root), request.entry_point)
        if not request.keep_script:
            remove_script(rewriter, root, self.libraries)
        is_watched = is_asked_for(request) and not self.probe
        manager = PassManager(interpreter, [self.debugger] if is_watched else [])
        run_passes(manager, root)
        if may_change:
            manager.verify(root)
        if may_change and request.verify_roundtrip:
            verify_roundtrip(root, request.limits)
        if request.entry_point is not None or request.is_compiled:
            from transformd.interpreter.tuning.speed_hints import add_speed_hints

            add_speed_hints(self.speed, root, is_compiled=request.is_compiled)
        if request.entry_point is not None or self.log.has_bufferized:
            from transformd.interpreter.tuning.allocation_hints import add_allocation_hints

            add_allocation_hints(self.speed, root)
        return root

    def _run_script(self, interpreter: Interpreter, entry_point: str) -> None:
        start = entry_point, self.request.payload_root_tag, self.request.bind_args
        if not self.request.pin:
            run_script(interpreter, *start)
            return
        from transformd.interpreter.ops.tune.pinning import Pinner

        pinner = Pinner()
        interpreter.observers = [*interpreter.observers, pinner]
        run_script(interpreter, *start)
        self.pinned_script = pinner.script(entry_point)

    def prepare(self, *, may_change: bool, preloaded: Iterable[str] = ()) -> Interpreter:
        request = self.request
        with self.debugger.timing("Parser"):
            root = self.parse(
                request.payload, request.payload_name, self.budget, request.first_line
            )
            verify(root, self.budget, allow_cycles=not may_change)
        if request.verify_roundtrip:
            verify_roundtrip(root, request.limits)
        self.log.diagnostics += [*layout_conflicts(root), *script_warnings(root)]
        libraries = self._read_libraries(preloaded)
        if request.target is not None:
            self.target = Target.read(request.target, self.budget)
            if request.tilings:
                self.target.require_cache_sizes()
        if request.devices is not None:
            from transformd.interpreter.tuning import devices

            devices.assign(root, request.devices)
        self.knobs, self.selections = settle([root, *libraries], request.knobs, self.budget)
        self.is_transforming = True
        rewriter = self.rewriter
        rewriter.listeners += [self.probe] if self.probe else []
        if request.trace:
            from transformd.interpreter.trace.tracer import Tracer

            self.tracer = Tracer(root)
            rewriter.listeners.append(self.tracer.camera)
        if request.trace or request.tilings:
            from transformd.interpreter.trace.tilings import TilingRecorder

            self.recorder = TilingRecorder(self.tracer)
        observers = [each for each in (self.tracer, self.recorder, self.probe) if each]
        interpreter = Interpreter(root, rewriter, self.libraries, self.log, observers)
        interpreter.target, interpreter.knobs = self.target, self.selections
        return interpreter

    def _read_libraries(self, preloaded: Iterable[str]) -> list[Operation]:
        """Those that a pass loads wait for it. The others are loaded from the start."""
        request = self.request
        modules = {name: self._read_library(name, text) for name, text in request.libraries.items()}
        waiting = {name: modules[name] for at in preloaded for name in libraries_at(at, modules)}
        loaded = [module for name, module in modules.items() if name not in waiting]
        if request.script is not None:
            loaded.append(self._read_library(request.script_name, request.script))
        self.libraries = Libraries(loaded, waiting)
        return [*loaded, *waiting.values()]

    def _read_library(self, name: str, text: str) -> Operation:
        module = self.parse(text, name, self.budget)
        module.attributes[WITH_NAMED_SEQUENCE] = UNIT
        verify(module, budget=self.budget)
        self.log.diagnostics += script_warnings(module)
        return module


class _Comparison(Job):
    def __init__(self, request: CompareRequest) -> None:
        super().__init__(Request("", payload_name=request.before_name, limits=request.limits))
        self.texts = (request.before, request.before_name), (request.after, request.after_name)
        self.shapes = request.shapes
        self.work = REQUESTED_WORK if request.is_requested else DEFAULT_WORK

    def run(self) -> None:
        from transformd.interpreter.executor import check

        before, after = (read(text, name, self.budget) for text, name in self.texts)
        self.check = check.compare(before, after, self.shapes, self.work).check
        if self.check.verdict == "different":
            raise checking.mismatch(self.check)
