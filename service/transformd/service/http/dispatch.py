"""Sends a route's work to the pool, and stops it when the client has gone."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from itertools import islice
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, Request

from transformd.interpreter.api import Status
from transformd.service import jobs
from transformd.service.http.metrics import Metrics
from transformd.service.schemas import TransformRequest, TransformResponse
from transformd.service.settings import Settings
from transformd.service.workers.pool import Aborted, Pool

T = TypeVar("T")
Item = TypeVar("Item")

REFUSALS: dict[int | str, dict[str, Any]] = {
    400: {"description": "The request is malformed"},
    401: {"description": "The server needs its token"},
    413: {"model": TransformResponse, "description": "The body is past its limit"},
    503: {"description": "The queue is full: retry after `Retry-After` seconds"},
}


def _refusal(status: Status, message: str) -> jobs.Reply:
    return jobs.render(TransformResponse.refusal(status, message))


class Dispatcher:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.pool = Pool(settings)
        self.metrics = Metrics(self.pool)

    @staticmethod
    def of(request: Request) -> Dispatcher:
        found: Dispatcher = request.app.state.dispatcher
        return found

    async def run(self, request: Request, work: Callable[[], Awaitable[T]]) -> T:
        """Awaits `work`, if the queue has room, for as long as the client waits."""
        self.pool.admit()
        task = asyncio.current_task()
        assert task
        watcher = asyncio.ensure_future(request.receive())  # all that is left is the disconnect

        def leave(_: object) -> None:
            task.cancel()

        watcher.add_done_callback(leave)
        try:
            return await work()
        except asyncio.CancelledError:
            if watcher.done() and task.uncancel() == 0:
                raise ClientDisconnect from None
            raise
        finally:
            watcher.remove_done_callback(leave)
            watcher.cancel()

    async def spread(
        self, items: Iterable[Item], work: Callable[[Item], Awaitable[T]]
    ) -> AsyncIterator[tuple[int, T]]:
        """Gives each item's number and result as it ends.

        It keeps at most one job a worker in the queue, so that other requests get their turn.
        """
        rest = enumerate(items)
        running: dict[asyncio.Future[T], int] = {}
        try:
            while True:
                for number, item in islice(rest, self.settings.workers - len(running)):
                    running[asyncio.ensure_future(work(item))] = number
                if not running:
                    return
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for task in sorted(done, key=running.__getitem__):
                    yield running.pop(task), task.result()
        finally:
            for task in running:
                task.cancel()

    async def transform(self, job: TransformRequest, *, as_text: bool = False) -> jobs.Reply:
        arguments = job, self.settings.mlir_opt, as_text

        def refuse(status: Status, message: str) -> jobs.Reply:
            refusal = TransformResponse.refusal(status, message, job.payload_name)
            return jobs.render(refusal, as_text)

        return await self.reply(
            jobs.transform, *arguments, timeout_ms=job.timeout_ms, refuse=refuse
        )

    async def reply(
        self,
        function: Callable[..., jobs.Reply],
        *arguments: object,
        timeout_ms: int | None = None,
        refuse: Callable[[Status, str], jobs.Reply] = _refusal,
    ) -> jobs.Reply:
        """A job's answer, or one that says why it gave none."""
        try:
            reply = await self.pool.run(function, *arguments, timeout_ms=timeout_ms)
        except Aborted as reason:
            reply = refuse(reason.status, str(reason))
        self.metrics.jobs.labels(reply.status).inc()
        return reply
