"""What a worker does for `/v1/compile` and `/v1/measure`."""

from __future__ import annotations

from transformd.service.delegation.engines import Program
from transformd.service.jobs import Reply, as_json
from transformd.service.measuring import scratch
from transformd.service.measuring.measurer import Measurer, cpu_kind
from transformd.service.measuring.schemas import (
    CompileRequest,
    CompileResponse,
    MeasureRequest,
    MeasureResponse,
)
from transformd.service.native import CompileError
from transformd.service.native.compiler import Compiler
from transformd.service.native.scheduling import schedule
from transformd.service.native.toolchain import MissingTool
from transformd.service.schemas import TransformResponse


def compile(request: CompileRequest, mlir_opt: Program | None) -> Reply:
    response = CompileResponse(status="ok")
    try:
        compiler = Compiler(
            mlir_opt, threads=request.threads, cpu=request.cpu, is_for_strangers=True
        )
        report = schedule(request.job(knobs=request.knobs), compiler)
        said = TransformResponse.of(report, request.escaped_bytes)
        response.status, response.diagnostics = said.status, said.diagnostics
        response.hints, response.cpu = said.hints, compiler.cpu
        if report.ir is not None:
            code = compiler.emit(report.ir, "s" if request.emit == "assembly" else "ll")
            response.code = code.decode(errors="replace")
    except (CompileError, MissingTool) as error:
        response.status = "failed" if isinstance(error, CompileError) else "unsupported"
        refusal = TransformResponse.refusal(response.status, str(error), request.payload_name)
        response.diagnostics += refusal.diagnostics
    return as_json(response)


def measure(request: MeasureRequest, mlir_opt: Program | None, folder: str) -> Reply:
    def unsupported(message: str, cpu: str = "") -> Reply:
        said = TransformResponse.refusal("unsupported", message).diagnostics
        return as_json(MeasureResponse(status="unsupported", cpu=cpu, diagnostics=said))

    try:
        compiler = Compiler(mlir_opt, threads=request.threads)
        if request.cpu not in (None, kind := cpu_kind(compiler)):
            return unsupported(f"this server's CPU is {kind}", kind)
        with scratch.used(folder):
            return as_json(Measurer(compiler)(request))
    except MissingTool as error:
        return unsupported(str(error))
