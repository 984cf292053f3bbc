"""Running a sweep over the workers."""

from __future__ import annotations

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from transformd.interpreter.api import Status
from transformd.service import jobs, sweeps
from transformd.service.http import bodies
from transformd.service.http.dispatch import REFUSALS, Dispatcher
from transformd.service.schemas import TransformResponse
from transformd.service.workers.pool import Aborted

router = APIRouter(prefix="/v1", responses=REFUSALS)


@router.post(
    "/sweep",
    response_class=StreamingResponse,
    responses={
        200: {"model": sweeps.Point, "content": {"application/x-ndjson": {}}},
        422: {"model": TransformResponse, "description": "The sweep cannot start"},
    },
    openapi_extra=bodies.documented(sweeps.SweepRequest, as_form=True),
)
async def sweep(request: Request) -> Response:
    """Runs a script for all knobs and targets. Each line is one point, sent when it ends."""
    dispatcher, given = Dispatcher.of(request), await bodies.read(request, sweeps.SweepRequest)
    limit, other = given.timeout_ms, dispatcher.settings.other_engine

    def refusal(status: Status, message: str) -> TransformResponse:
        return TransformResponse.refusal(status, message, given.payload_name)

    try:
        choices = await dispatcher.run(
            request, lambda: dispatcher.pool.run(jobs.plan_sweep, given, other, timeout_ms=limit)
        )
    except Aborted as reason:
        choices = jobs.render(refusal(reason.status, str(reason)))
    if isinstance(choices, jobs.Reply):
        return Response(choices.body, 422, media_type="application/json")

    async def line(choice: sweeps.Choice) -> bytes:
        def refuse(status: Status, message: str) -> jobs.Reply:
            return jobs.as_json(sweeps.as_point(choice, refusal(status, message)))

        arguments = jobs.sweep_point, given, choice, other
        return (await dispatcher.reply(*arguments, timeout_ms=limit, refuse=refuse)).body + b"\n"

    return dispatcher.stream(request, choices, line)
