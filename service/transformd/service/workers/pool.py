"""A bounded queue in front of the workers, each of which is replaced when it overruns or dies."""

from __future__ import annotations

import asyncio
import logging
import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal, TypeVar

from transformd.service.crashes import INTERNAL_ERROR, WORKER_DIED
from transformd.service.settings import Settings
from transformd.service.workers import process
from transformd.service.workers.worker import Died, NeverBegan, Worker, started

T = TypeVar("T")

_log = logging.getLogger("transformd")
_SECONDS_BETWEEN_FAILED_STARTS = 1


class Busy(Exception):
    """The queue is full."""


class Aborted(Exception):
    """A job gave no answer of its own. The text says why, for the user."""

    def __init__(self, status: Literal["limit", "failed"], message: str) -> None:
        super().__init__(message)
        self.status = status


class Pool:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.active = 0
        """Jobs that run or wait."""
        self.aborted = Counter[str]()
        self._idle = asyncio.Queue[Worker]()
        self._keepers: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        """Returns once the workers are warm. It raises if one cannot start."""
        # Each worker has one core; a BLAS thread pool would not survive the fork either.
        os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
        for _ in range(self.settings.workers):
            first = asyncio.get_running_loop().create_future()
            self._keepers.append(asyncio.create_task(self._keep_a_worker(first)))
            await first

    async def stop(self) -> None:
        for keeper in self._keepers:
            keeper.cancel()
        await asyncio.gather(*self._keepers, return_exceptions=True)

    async def _keep_a_worker(self, first: asyncio.Future[None]) -> None:
        while True:
            try:
                async with started(self.settings.memory_mib) as worker:
                    await worker.call(os.getpid, ())
                    self._idle.put_nowait(worker)
                    if not first.done():
                        first.set_result(None)
                    await worker.has_ended.wait()
            except Exception as error:
                if not first.done():
                    return first.set_exception(error)
                _log.exception("a worker did not start")
                await asyncio.sleep(_SECONDS_BETWEEN_FAILED_STARTS)

    @property
    def waiting(self) -> int:
        return max(self.active - self.settings.workers, 0)

    def admit(self) -> None:
        if self.active >= self.settings.workers + self.settings.queue:
            raise Busy

    async def run(
        self, function: Callable[..., T], *arguments: object, timeout_ms: int | None = None
    ) -> T:
        """Calls a module-level function in a worker. `timeout_ms` may only lower the limit."""
        limit = min(timeout_ms or self.settings.timeout_ms, self.settings.timeout_ms)
        self.active += 1
        try:
            for _ in range(self.settings.workers):  # each may have died while it was idle
                with suppress(NeverBegan):
                    return await self._call(function, arguments, limit)
            return await self._call(function, arguments, limit)
        except TimeoutError:
            raise self._abort(
                "timeout", "limit", f"exceeded the time limit of {limit} ms"
            ) from None
        except MemoryError:
            message = f"exceeded the limit of {self.settings.memory_mib} MiB of memory"
            raise self._abort("memory", "limit", message) from None
        except Died:
            raise self._abort("died", "failed", WORKER_DIED) from None
        except process.Bug as bug:
            message = f"{INTERNAL_ERROR} ({bug}): this is a bug in transformd"
            raise self._abort("bug", "failed", message) from None
        finally:
            self.active -= 1

    async def _call(self, function: Callable[..., T], arguments: Sequence[object], ms: int) -> T:
        worker = await self._idle.get()
        while not worker.is_usable:
            worker = await self._idle.get()
        try:
            async with asyncio.timeout(ms / 1e3):
                result: T = await worker.call(function, arguments)
                return result
        finally:
            if worker.is_usable:
                self._idle.put_nowait(worker)

    def _abort(self, reason: str, status: Literal["limit", "failed"], message: str) -> Aborted:
        self.aborted[reason] += 1
        _log.warning(message, extra={"fields": {"reason": reason}})
        return Aborted(status, message)
