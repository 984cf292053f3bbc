"""Sends a route's work to the pool, and stops it when the client has gone."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any, TypeVar, cast

from starlette.requests import ClientDisconnect, Request
from starlette.responses import StreamingResponse

from transformd.interpreter.api import Status
from transformd.service import decoding, jobs
from transformd.service.http.capacity import SMALL, Busy, Capacity, Share
from transformd.service.http.metrics import Metrics
from transformd.service.schemas import TransformRequest, TransformResponse
from transformd.service.settings import Settings
from transformd.service.workers.pool import Aborted, NoWorker, Pool

T = TypeVar("T")
Item = TypeVar("Item")

_SECONDS_BETWEEN_LOOKS = 0.1

REFUSALS: dict[int | str, dict[str, Any]] = {
    400: {"description": "The request is malformed"},
    401: {"description": "The server needs its token"},
    403: {"description": "The host name, or the site of the calling page, is not allowed"},
    413: {"model": TransformResponse, "description": "The body is past its limit"},
    415: {"description": "The body is compressed, and not with gzip"},
    503: {"description": "The server is busy: retry after `Retry-After` seconds"},
}


def _refusal(status: Status, message: str) -> jobs.Reply:
    return jobs.render(TransformResponse.refusal(status, message))


async def _disconnect(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


class Dispatcher:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.pool = Pool(settings)
        self.capacity = Capacity(settings)
        self.metrics = Metrics(self.pool, self.capacity)
        self.stopwatch = asyncio.Lock()
        """Held while code is timed, since two at once would slow each other."""

    @staticmethod
    def of(request: Request) -> Dispatcher:
        found: Dispatcher = request.app.state.dispatcher
        return found

    async def run(self, request: Request, work: Callable[[], Awaitable[T]]) -> T:
        """Awaits `work`, if the queue has room, for as long as the client waits."""
        Share.of(request).take_place()
        task = asyncio.current_task()
        assert task
        watcher, is_working = asyncio.create_task(_disconnect(request)), True

        def leave(_: object) -> None:
            if is_working:  # a callback that is already due cannot be taken back
                task.cancel()

        watcher.add_done_callback(leave)
        try:
            result = await work()
        except asyncio.CancelledError:
            if watcher.done() and task.uncancel() == 0:
                raise ClientDisconnect from None
            raise
        finally:
            is_working = False
            watcher.cancel()
        if isinstance(result, jobs.Reply) and not self.capacity.has_room_for_answer(
            len(result.body)
        ):
            raise Busy
        return result

    async def decode(self, function: Callable[..., T], body: bytes, *arguments: object) -> T:
        """Calls a function of `decoding`: here for a small body, in a worker for a large one."""
        if len(body) <= SMALL:
            return function(body, *arguments)
        return cast(T, await self.pool.run(decoding.or_its_fault, function, body, *arguments))

    def stream(
        self, request: Request, items: Sequence[Item], line_for: Callable[[Item], Awaitable[bytes]]
    ) -> StreamingResponse:
        """A line for each item, sent when it is ready."""
        if self.pool.is_hopeless:
            raise NoWorker
        Share.of(request).take_place()
        return StreamingResponse(self._lines(items, line_for), media_type="application/x-ndjson")

    async def _lines(
        self, items: Sequence[Item], line_for: Callable[[Item], Awaitable[bytes]]
    ) -> AsyncIterator[bytes]:
        """One job runs in the request's own place. More run only while a worker would be idle."""
        capacity, waiting = self.capacity, deque(items)
        running: dict[asyncio.Future[bytes], Item] = {}
        borrowed = 0
        try:
            while waiting or running:
                while waiting and (not running or capacity.places < self.settings.workers):
                    capacity.places += bool(running)
                    borrowed += bool(running)
                    item = waiting.popleft()
                    running[asyncio.ensure_future(line_for(item))] = item
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                task = next(each for each in running if each in done)
                item = running.pop(task)
                capacity.places -= bool(running)
                borrowed -= bool(running)
                if capacity.has_room_for_answer(size := len(task.result())):
                    yield task.result()
                    continue
                del done, task  # running the job again is the price of not holding its answer
                waiting.appendleft(item)
                while not capacity.has_room_for_answer(size):
                    await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        except NoWorker:
            return  # the client finds that lines are missing
        finally:
            capacity.places -= borrowed
            for task in running:
                task.cancel()

    async def transform(self, job: TransformRequest, *, as_text: bool = False) -> jobs.Reply:
        arguments = job, self.settings.other_engine, as_text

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
