"""Running one job, or many."""

from __future__ import annotations

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from transformd.interpreter.api import Status
from transformd.service import decoding, jobs
from transformd.service.http import bodies, negotiation
from transformd.service.http.dispatch import REFUSALS, Dispatcher
from transformd.service.lit.schemas import LitRequest, LitResponse
from transformd.service.schemas import (
    CheckRequest,
    CheckResponse,
    TransformRequest,
    TransformResponse,
)
from transformd.service.workers.pool import Aborted

router = APIRouter(prefix="/v1", responses=REFUSALS)


@router.post(
    "/transform",
    response_model=TransformResponse,
    responses={
        200: {"content": {"text/plain": {}}},
        422: {
            "model": TransformResponse,
            "content": {"text/plain": {}},
            "description": "Any status but ok",
        },
    },
    openapi_extra=bodies.documented(TransformRequest, as_form=True),
)
async def transform(request: Request) -> Response:
    """Runs a script on a payload. With `Accept: text/plain`, the answer is the IR alone.

    With `Prefer: status=200`, a JSON answer is 200 whatever its `status`. That is for pages, since
    a browser logs each 422 as an error.
    """
    dispatcher, job = Dispatcher.of(request), await bodies.read(request, TransformRequest)
    as_text = negotiation.prefers(request, "text/plain")
    reply = await dispatcher.run(request, lambda: dispatcher.transform(job, as_text=as_text))
    if not as_text and negotiation.wants_status_200(request):
        return Response(reply.body, media_type="application/json")
    return _response(reply, "text/plain" if as_text else "application/json")


@router.post(
    "/check",
    response_model=CheckResponse,
    responses={422: {"model": CheckResponse, "description": "Any status but ok"}},
    openapi_extra=bodies.documented(CheckRequest, as_form=True),
)
async def check(request: Request) -> Response:
    """Compares what two payloads compute."""
    dispatcher, job = Dispatcher.of(request), await bodies.read(request, CheckRequest)
    return _response(await dispatcher.run(request, lambda: dispatcher.reply(jobs.check, job)))


@router.post(
    "/test",
    response_model=LitResponse,
    responses={
        200: {"content": {"application/xml": {}}},
        422: {
            "model": LitResponse,
            "content": {"application/xml": {}},
            "description": "A case did not pass",
        },
    },
    openapi_extra=bodies.documented(LitRequest, as_form=True),
)
async def test(request: Request) -> Response:
    """Runs a lit-style test file. With `Accept: application/xml`, the answer is JUnit XML."""
    dispatcher, job = Dispatcher.of(request), await bodies.read(request, LitRequest)
    as_xml = negotiation.prefers(request, "application/xml")

    def refuse(status: Status, message: str) -> jobs.Reply:
        return jobs.render_test(LitResponse.refusal(job.name, status, message), as_xml)

    arguments = jobs.test, job, dispatcher.settings.other_engine, as_xml
    reply = await dispatcher.run(
        request, lambda: dispatcher.reply(*arguments, timeout_ms=job.timeout_ms, refuse=refuse)
    )
    return _response(reply, "application/xml" if as_xml else "application/json")


def _response(reply: jobs.Reply, media_type: str = "application/json") -> Response:
    return Response(reply.body, 200 if reply.status == "ok" else 422, media_type=media_type)


@router.post(
    "/batch",
    response_class=StreamingResponse,
    responses={200: {"content": {"application/x-ndjson": {}}}},
    openapi_extra=bodies.documented(decoding.BatchRequest),
)
async def batch(request: Request) -> Response:
    """Runs many jobs. Each line is one job's answer, with its `index`, sent when that job ends."""
    dispatcher, given = Dispatcher.of(request), await bodies.read_batch(request)

    async def answer(body: bytes) -> jobs.Reply:
        try:
            job = await dispatcher.decode(decoding.decode, body, TransformRequest)
        except decoding.Malformed as fault:
            return jobs.render(TransformResponse.refusal("invalid", str(fault)))
        except Aborted as reason:
            return jobs.render(TransformResponse.refusal(reason.status, str(reason)))
        return await dispatcher.transform(job)

    async def line(index: int) -> bytes:
        reply = await answer(given[index])
        return b'{"index":%d,%b\n' % (index, reply.body[1:])

    return dispatcher.stream(request, range(len(given)), line)
