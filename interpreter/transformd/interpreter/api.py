"""`run(request)`: the one way in, for HTTP, the command line and Python callers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from transformd.interpreter.engine.entry import DEFAULT_ENTRY_POINT, remove_script, run_script
from transformd.interpreter.engine.interpreter import Interpreter
from transformd.interpreter.engine.libraries import WITH_NAMED_SEQUENCE, Libraries
from transformd.interpreter.engine.log import Log
from transformd.interpreter.ops.sequences import script_warnings
from transformd.interpreter.passes.catalog import PASSES
from transformd.interpreter.passes.pipeline import Pass, boolean, parse_pipeline, prepare
from transformd.ir.core import (
    UNIT,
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
from transformd.ir.core.interned import forget_recent
from transformd.ir.core.location import Source
from transformd.ir.define import verify
from transformd.ir.rewrite import Rewriter
from transformd.ir.text import PrintOptions, parse, print_ir

if TYPE_CHECKING:
    from transformd.interpreter.trace.records import Trace
    from transformd.interpreter.trace.tracer import Tracer

Status = Literal["ok", "invalid", "failed", "mismatch", "unsupported", "limit"]


@dataclass(frozen=True)
class Request:
    """The fields of `POST /v1/transform` that the engine acts on; docs/api.md describes them."""

    payload: str
    script: str | None = None
    libraries: Mapping[str, str] = field(default_factory=dict)
    entry_point: str | None = DEFAULT_ENTRY_POINT
    payload_root_tag: str | None = None
    bind_args: Sequence[str] = ()
    passes: Sequence[str] = ()
    keep_script: bool = False
    check: Literal["auto", "on", "off"] = "auto"
    trace: bool = False
    strict: bool = False
    # For callers that hold files.
    payload_name: str = "payload"
    script_name: str = "script"
    first_line: int = 1
    printing: PrintOptions = field(default_factory=PrintOptions)
    limits: Limits = field(default_factory=Limits)


@dataclass(frozen=True)
class Check:
    verdict: Literal["same", "different", "not_checked"]
    reason: str | None = None


@dataclass(frozen=True)
class Report:
    status: Status
    ir: str | None
    output: str
    diagnostics: list[Diagnostic]
    hints: list[Diagnostic]
    check: Check
    trace: Trace | None = None


def run(request: Request) -> Report:
    job = _Job(request)
    status: Status = "ok"
    ir = None
    try:
        ir = _within_means(job)
    except DiagnosticError as error:
        status = job.status_of(error)
        job.log.diagnostics += error.diagnostics
        if job.tracer:
            job.tracer.failed(error)
    log = job.log
    check = Check("not_checked", "no transform in this run rests on a promise")
    trace = job.tracer.trace if job.tracer else None
    hints = [*log.hints.values()]
    return Report(status, ir, "".join(log.output), log.diagnostics, hints, check, trace)


def _within_means(job: _Job) -> str:
    """The last resort, for a machine with less room than the stated limits need."""
    try:
        return job.run()
    except (MemoryError, RecursionError) as error:
        lacking = "memory" if isinstance(error, MemoryError) else "stack"
    forget_recent()
    start = Location(Source(job.request.payload_name, "", job.request.first_line))
    raise LimitExceeded(f"exceeded the limit of this process's {lacking}", start)


class _Job:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.budget = Budget(request.limits)
        self.log = Log()
        self.libraries = Libraries()
        self.is_transforming = False
        self.tracer: Tracer | None = None

    def status_of(self, error: DiagnosticError) -> Status:
        if isinstance(error, Unsupported):
            return "unsupported"
        if isinstance(error, LimitExceeded):
            return "limit"
        return "invalid" if isinstance(error, InvalidIR) and not self.is_transforming else "failed"

    def run(self) -> str:
        request = self.request
        if request.check == "on":
            raise Unsupported("check: 'on' is not supported", Location(Source("check", "")))
        stages = [stage for text in request.passes for stage in parse_pipeline(text)]
        run_passes = prepare(stages, PASSES | {"transform-interpreter": self._interpreter_pass()})
        root = parse(request.payload, request.payload_name, self.budget, request.first_line)
        verify(root)
        self.log.diagnostics += script_warnings(root)
        texts = [*request.libraries.items()]
        texts += [] if request.script is None else [(request.script_name, request.script)]
        self.libraries = Libraries([self._read_library(name, text) for name, text in texts])
        self.is_transforming = True
        rewriter = Rewriter(self.budget)
        if request.trace:
            from transformd.interpreter.trace.tracer import Tracer

            self.tracer = Tracer(root)
            rewriter.listeners.append(self.tracer.camera)
        if request.entry_point is not None:
            self._interpret(
                rewriter, root, request.entry_point, request.payload_root_tag, request.bind_args
            )
        if not request.keep_script:
            remove_script(rewriter, root, self.libraries)
        run_passes(rewriter, root)
        if request.strict:
            self.log.require_no_hints()
        if stages or request.entry_point is not None:
            verify(root)
        return print_ir(root, request.printing, self.budget)

    def _read_library(self, name: str, text: str) -> Operation:
        module = parse(text, name, self.budget)
        module.attributes[WITH_NAMED_SEQUENCE] = UNIT
        verify(module)
        self.log.diagnostics += script_warnings(module)
        return module

    def _interpreter_pass(self) -> Pass:
        options: dict[str, Callable[[str], object]] = {
            "entry-point": str,
            "debug-payload-root-tag": str,
            "debug-bind-trailing-args": lambda text: text.split(",") if text else [],
            "disable-expensive-checks": boolean,
        }
        return Pass(self._interpret, options)

    def _interpret(
        self,
        rewriter: Rewriter,
        root: Operation,
        entry_point: str = DEFAULT_ENTRY_POINT,
        debug_payload_root_tag: str | None = None,
        debug_bind_trailing_args: Sequence[str] = (),
        disable_expensive_checks: bool = False,  # accepted, yet the checks stay on
    ) -> None:
        observers = [self.tracer] if self.tracer else []
        interpreter = Interpreter(root, rewriter, self.libraries, self.log, observers)
        run_script(interpreter, entry_point, debug_payload_root_tag, debug_bind_trailing_args)
