"""Schedules, compiles, checks and times the points of one request."""

from __future__ import annotations

import hashlib
import statistics
import time
from dataclasses import replace

from transformd.interpreter import api
from transformd.interpreter.tuning.knobs import KnobValue
from transformd.service import host
from transformd.service.diagnostic_schemas import Diagnostic
from transformd.service.measuring.numpy_calls import names_of
from transformd.service.measuring.runner import Lap, NumPyStep
from transformd.service.measuring.schemas import (
    Measurement,
    MeasureRequest,
    MeasureResponse,
    Timing,
)
from transformd.service.measuring.workload import Hung, Workload
from transformd.service.native import CompileError
from transformd.service.native.compiler import Compiler
from transformd.service.native.scheduling import schedule
from transformd.service.native.signatures import entry_point, signature_of
from transformd.service.native.toolchain import Overdue
from transformd.service.schemas import TransformResponse

NOISY_SPREAD = 0.05
_LEAST_SHARE_OF_A_CORE = 0.8
_LEAST_SAMPLES = 3
_MOST_LIBRARIES = 256


class Measurer:
    """Keeps what its last payload's requests share: arguments, outputs and compiled points."""

    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler
        self._key: object = None
        self._libraries: dict[str, bytes] = {}
        """By digest, those that have matched the original."""
        self._alone: Timing | None = None

    def __call__(self, request: MeasureRequest) -> MeasureResponse:
        self._compiler.tools.deadline = None  # the original's outputs are no point's cost
        try:
            return self._measure(request)
        except CompileError as error:
            refusal = _refusal(error, request)
            return MeasureResponse(status=refusal.status, diagnostics=refusal.diagnostics)

    def _measure(self, request: MeasureRequest) -> MeasureResponse:
        key = request.payload, request.function, request.shapes
        if key != self._key:
            plain = request.job(script=None, entry_point=None, passes=[], libraries={}, check="off")
            report = schedule(replace(plain, strict=False), self._compiler)
            if report.ir is None:
                said = TransformResponse.of(report, request.escaped_bytes).diagnostics
                return MeasureResponse(status=report.status, diagnostics=said)
            self._workload = Workload(report.ir, request.function, request.shapes, self._compiler)
            self._key, self._libraries, self._alone = key, {}, None
        workload, limit = self._workload, request.timeout_ms
        self._compiler.tools.deadline = limit and time.monotonic() + limit / 1e3
        response = MeasureResponse(
            status="ok",
            cpu=cpu_kind(self._compiler),
            threads=self._compiler.threads,
            function=workload.signature.name,
            flops=workload.flops,
        )
        built: list[tuple[Measurement, bytes]] = []
        for knobs in request.points:
            point, library = self._build(request, knobs, is_alone=len(request.points) == 1)
            response.points.append(point)
            built += [(point, library)] if library else []
        if built or not request.points:
            try:
                self._race(request, built, response)
            except CompileError as error:
                if not built:
                    raise
                for point, _ in built:
                    _fail(point, error, request)
        return response

    def _build(
        self, request: MeasureRequest, knobs: dict[str, KnobValue], *, is_alone: bool
    ) -> tuple[Measurement, bytes | None]:
        """A point that will share a process first runs in one of its own."""
        report = schedule(request.job(knobs=knobs, pin=request.with_ir), self._compiler)
        ir, said = report.ir, TransformResponse.of(report, request.escaped_bytes)
        point = Measurement(knobs=knobs, status=report.status, stage="script")
        point.diagnostics, point.hints = said.diagnostics, said.hints
        if ir is None:
            return point, None
        point.digest = digest(ir)
        if request.with_ir:
            point.ir, point.pinned_script = said.ir, said.pinned_script
        if point.digest in request.known:
            return point, None
        if point.digest in self._libraries:
            point.stage = "run"
            return point, self._libraries[point.digest]
        try:
            point.stage, wanted = "compile", self._workload.signature
            if signature_of(entry_point(self._compiler.read(ir), wanted.name)) != wanted:
                raise CompileError(f"the script changed the signature of @{wanted.name}")
            library = self._compiler.emit(ir, "so", wanted.name)
            point.stage = "run"
            if not is_alone:
                (lap,) = self._workload.race([library], 0, request.patience)
                self._judge(point, library, lap, request)
        except CompileError as error:
            _fail(point, error, request)
        return (point, library) if point.status == "ok" else (point, None)

    def _judge(self, point: Measurement, library: bytes, lap: Lap, request: MeasureRequest) -> None:
        if lap.difference:
            point.status = "mismatch"
            point.diagnostics += _error(f"the compiled code is wrong: {lap.difference}", request)
        elif point.digest and len(self._libraries) < _MOST_LIBRARIES:
            self._libraries[point.digest] = library

    def _race(
        self,
        request: MeasureRequest,
        built: list[tuple[Measurement, bytes]],
        response: MeasureResponse,
    ) -> None:
        workload = self._workload
        baselines: dict[str, bytes | list[NumPyStep]] = {}
        is_scheduled = {point.digest for point, _ in built} != {digest(workload.ir)}
        if "unscheduled" in request.baselines and is_scheduled:
            response.unscheduled = self._unscheduled_alone(request)
            # A slow one would take the others' time, and needs no precision.
            if response.unscheduled and response.unscheduled.seconds < request.seconds / 8:
                baselines["unscheduled"] = workload.unscheduled
        if "numpy" in request.baselines and workload.numpy:
            baselines["numpy"] = workload.numpy
        sides = [*(library for _, library in built), *baselines.values()]
        laps = workload.race(sides, request.seconds, request.patience, request.give_up_after)
        for name, lap in zip(baselines, laps[len(built) :], strict=True):
            if not lap.difference:
                setattr(response, name, self._timing(lap))
        response.numpy_calls = names_of(workload.numpy) if workload.numpy and response.numpy else []
        for (point, library), lap in zip(built, laps, strict=False):
            self._judge(point, library, lap, request)
            if point.status == "ok":
                point.timing = self._timing(lap)
                point.vs_numpy = speedup(point.timing, response.numpy)
                point.vs_unscheduled = speedup(point.timing, response.unscheduled)

    def _unscheduled_alone(self, request: MeasureRequest) -> Timing | None:
        """None if it cannot be compiled or run."""
        if self._alone is None or (
            not self._alone.samples and self._alone.least < request.patience
        ):
            try:
                (lap,) = self._workload.race([self._workload.unscheduled], 0, request.patience)
                self._alone = self._timing(lap)
            except Hung:
                bound = self._timing(Lap([request.patience]))
                self._alone = bound.model_copy(update={"samples": 0})
            except CompileError:
                return None
        return self._alone

    def _timing(self, lap: Lap) -> Timing:
        samples, flops = [max(each, 1e-9) for each in lap.samples], self._workload.flops
        median, is_repeated = statistics.median(samples), len(samples) >= _LEAST_SAMPLES
        low, _, high = statistics.quantiles(samples, method="inclusive") if is_repeated else [0] * 3
        spread = (high - low) / median
        return Timing(
            seconds=median,
            least=min(samples),
            spread=spread,
            samples=len(samples),
            is_noisy=spread > NOISY_SPREAD or lap.busy < _LEAST_SHARE_OF_A_CORE * lap.wall,
            gflops=flops / median / 1e9 if flops else None,
        )


def speedup(timing: Timing | None, baseline: Timing | None) -> float | None:
    return baseline.seconds / timing.seconds if timing and baseline else None


def digest(ir: str) -> str:
    return hashlib.sha256(ir.encode(errors="surrogateescape")).hexdigest()[:16]


def cpu_kind(compiler: Compiler) -> str:
    """LLVM's name alone would join parts whose clocks and caches differ."""
    caches = host.describe()["CPU"].get("cache", {})
    sizes = [f"{name} {each['size_in_bytes'] >> 10} KiB" for name, each in caches.items()]
    return ", ".join(filter(None, [host.cpu_model(), compiler.cpu, *sizes]))


def _error(message: str, request: MeasureRequest) -> list[Diagnostic]:
    return TransformResponse.refusal("failed", message, request.payload_name).diagnostics


def _refusal(error: Exception, request: MeasureRequest) -> TransformResponse:
    status: api.Status = "limit" if isinstance(error, Overdue) else "failed"
    return TransformResponse.refusal(status, str(error), request.payload_name)


def _fail(point: Measurement, error: CompileError, request: MeasureRequest) -> None:
    refusal = _refusal(error, request)
    point.status = refusal.status
    point.diagnostics += refusal.diagnostics
