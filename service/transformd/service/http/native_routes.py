"""Generating code, which runs nothing, and timing it, which runs the caller's code."""

from __future__ import annotations

from collections.abc import Callable

from fastapi import APIRouter, Request, Response

from transformd.interpreter.api import Status
from transformd.service import host, jobs
from transformd.service.http import bodies
from transformd.service.http.dispatch import REFUSALS, Dispatcher
from transformd.service.measuring import jobs as native_jobs
from transformd.service.measuring import scratch
from transformd.service.measuring.schemas import (
    CompileRequest,
    CompileResponse,
    MeasureRequest,
    MeasureResponse,
)
from transformd.service.schemas import TransformResponse

router = APIRouter(prefix="/v1", responses=REFUSALS)


def _refuser(
    model: type[CompileResponse | MeasureResponse], name: str
) -> Callable[[Status, str], jobs.Reply]:
    def refuse(status: Status, message: str) -> jobs.Reply:
        said = TransformResponse.refusal(status, message, name).diagnostics
        return jobs.as_json(model(status=status, diagnostics=said))

    return refuse


def _response(reply: jobs.Reply) -> Response:
    return Response(reply.body, 200 if reply.status == "ok" else 422, media_type="application/json")


@router.post(
    "/compile",
    response_model=CompileResponse,
    responses={422: {"model": CompileResponse, "description": "There is no code"}},
    openapi_extra=bodies.documented(CompileRequest, as_form=True),
)
async def compile(request: Request) -> Response:
    """Gives assembly or LLVM IR, after the script if there is one. It needs `--mlir-opt`."""
    dispatcher, given = Dispatcher.of(request), await bodies.read(request, CompileRequest)
    settings, refuse = dispatcher.settings, _refuser(CompileResponse, given.payload_name)
    if not settings.generates_code:
        return _response(refuse("unsupported", "generating code needs `serve --mlir-opt PATH`"))
    arguments, limit = (native_jobs.compile, given, settings.other_engine), given.timeout_ms
    return _response(
        await dispatcher.run(
            request, lambda: dispatcher.reply(*arguments, timeout_ms=limit, refuse=refuse)
        )
    )


@router.post(
    "/measure",
    response_model=MeasureResponse,
    responses={422: {"model": MeasureResponse, "description": "No point could be tried"}},
    openapi_extra=bodies.documented(MeasureRequest, as_form=True),
)
async def measure(request: Request) -> Response:
    """Compiles, checks and times settings of a script's knobs. It needs `--measure`."""
    dispatcher, given = Dispatcher.of(request), await bodies.read(request, MeasureRequest)
    settings, refuse = dispatcher.settings, _refuser(MeasureResponse, given.payload_name)
    if not settings.measure:
        advice = "timing runs the caller's native code, so it needs `serve --measure`"
        return _response(refuse("unsupported", advice))
    if given.threads > (cores := host.cores()):
        return _response(refuse("limit", f"`threads` is past this server's {cores} cores"))

    async def alone() -> jobs.Reply:
        async with dispatcher.stopwatch:
            try:
                with scratch.made() as folder:
                    job = native_jobs.measure, given, settings.other_engine, folder
                    return await dispatcher.reply(*job, timeout_ms=given.timeout_ms, refuse=refuse)
            except OSError as error:
                return refuse("failed", str(dispatcher.pool.blame_the_system(error.errno)))

    return _response(await dispatcher.run(request, alone))
