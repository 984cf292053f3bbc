"""Running a sweep over the workers."""

from __future__ import annotations

from collections.abc import AsyncIterator

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from transformd.service import sweeps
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
    pool, limit = dispatcher.pool, given.timeout_ms
    try:
        choices = await dispatcher.run(
            request, lambda: pool.run(sweeps.plan, given, timeout_ms=limit)
        )
    except Aborted as reason:
        choices = TransformResponse.refusal(reason.status, str(reason), given.payload_name)
    if isinstance(choices, TransformResponse):
        return Response(choices.model_dump_json(), 422, media_type="application/json")

    async def run(choice: sweeps.Choice) -> sweeps.Point:
        try:
            return await pool.run(sweeps.run_point, given, choice, timeout_ms=limit)
        except Aborted as reason:
            return sweeps.as_point(
                choice, TransformResponse.refusal(reason.status, str(reason), given.payload_name)
            )

    async def lines(choices: list[sweeps.Choice]) -> AsyncIterator[str]:
        async for _, point in dispatcher.spread(choices, run):
            dispatcher.metrics.jobs.labels(point.status).inc()
            yield point.model_dump_json() + "\n"

    return StreamingResponse(lines(choices), media_type="application/x-ndjson")
