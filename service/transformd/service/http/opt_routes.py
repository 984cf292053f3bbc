"""The route behind `transformd opt --server`. It is no part of the API, and may change."""

from __future__ import annotations

from functools import partial

from fastapi import APIRouter, Request, Response

from transformd.service import opt_job
from transformd.service.http import bodies
from transformd.service.http.dispatch import Dispatcher

router = APIRouter(prefix="/v1")


@router.post("/opt", include_in_schema=False)
async def opt(request: Request) -> Response:
    dispatcher, job = Dispatcher.of(request), await bodies.read(request, opt_job.OptRequest)
    if job.files is None:
        body = await dispatcher.run(request, lambda: dispatcher.pool.run(opt_job.needs, job))
    else:
        arguments = opt_job.run, job, dispatcher.settings.other_engine
        refuse = partial(opt_job.refusal, job)
        reply = await dispatcher.run(request, lambda: dispatcher.reply(*arguments, refuse=refuse))
        body = reply.body
    return Response(body, media_type="application/json")
