"""A queue in front of the workers, each of which is replaced when it overruns or dies."""

from __future__ import annotations

import asyncio
import logging
import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic
from typing import Literal, TypeVar

from transformd.service.crashes import INTERNAL_ERROR, SYSTEM_FAULT, WORKER_DIED
from transformd.service.settings import Settings
from transformd.service.workers import process
from transformd.service.workers.forker import Forker
from transformd.service.workers.worker import Died, NeverBegan, Worker, started

T = TypeVar("T")

_log = logging.getLogger("transformd")
_SECONDS_BETWEEN_FAILED_STARTS = 1
_SECONDS_TO_REPLACE_A_WORKER = 1
_SECONDS_TO_GREET = 10
_SECONDS_BEFORE_REFUSING = 15


class NoWorker(Exception):
    """None is alive, and none can be started."""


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
        self._idle = asyncio.Queue[Worker | None]()
        self._forker = Forker(settings.memory_mib)
        self._alive = 0
        self._last_loss = 0.0
        self._failed_starts = 0
        self._keepers: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        """Returns once the workers are warm. It raises if one cannot start."""
        for _ in range(self.settings.workers):
            first = asyncio.get_running_loop().create_future()
            self._keepers.append(asyncio.create_task(self._keep_a_worker(first)))
            await first

    async def stop(self) -> None:
        for keeper in self._keepers:
            keeper.cancel()
        await asyncio.gather(*self._keepers, return_exceptions=True)
        self._forker.stop()

    async def _keep_a_worker(self, first: asyncio.Future[None]) -> None:
        while True:
            try:
                async with started(self._forker) as worker:
                    # Python 3.11's `wait_for` drops a cancellation that comes with the answer.
                    async with asyncio.timeout(_SECONDS_TO_GREET):
                        await worker.call(os.getpid, ())
                    if not first.done():
                        first.set_result(None)
                    await self._offer(worker)
            except Exception as error:
                if not first.done():
                    return first.set_exception(error)
                _log.exception("a worker did not start")
                self._failed_starts += 1
                if self.is_hopeless:
                    for _ in range(self.active - self._idle.qsize()):
                        self._idle.put_nowait(None)  # wakes a job, to be refused
                if self._failed_starts > 1:  # the first may only show that the helper has died
                    await asyncio.sleep(_SECONDS_BETWEEN_FAILED_STARTS)

    async def _offer(self, worker: Worker) -> None:
        self._alive += 1
        self._failed_starts = 0
        self._idle.put_nowait(worker)
        try:
            await worker.has_ended.wait()
        finally:
            self._alive -= 1
            self._last_loss = monotonic()

    @property
    def is_hopeless(self) -> bool:
        """Whether jobs are refused, rather than kept waiting for a worker to start."""
        is_overdue = monotonic() - self._last_loss > _SECONDS_BEFORE_REFUSING
        return not self._alive and self._failed_starts > 1 and is_overdue

    @property
    def is_ready(self) -> bool:
        """Whether a job would be run, in its turn."""
        return bool(self._alive) or monotonic() - self._last_loss < _SECONDS_TO_REPLACE_A_WORKER

    @property
    def waiting(self) -> int:
        return max(self.active - self.settings.workers, 0)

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
        except process.SystemFault as fault:
            raise self.blame_the_system(*fault.args) from None
        except process.Bug as bug:
            message = f"{INTERNAL_ERROR} ({bug}): this is a bug in transformd"
            raise self._abort("bug", "failed", message) from None
        finally:
            self.active -= 1

    async def _call(self, function: Callable[..., T], arguments: Sequence[object], ms: int) -> T:
        worker = None
        while not (worker and worker.is_usable):
            if self.is_hopeless:
                raise NoWorker
            worker = await self._idle.get()
        try:
            async with asyncio.timeout(ms / 1e3):
                result: T = await worker.call(function, arguments)
                return result
        finally:
            if worker.is_usable:
                self._idle.put_nowait(worker)

    def blame_the_system(self, code: int | None) -> Aborted:
        return self._abort("system", "failed", f"{SYSTEM_FAULT} ({os.strerror(code or 0)})")

    def _abort(self, reason: str, status: Literal["limit", "failed"], message: str) -> Aborted:
        self.aborted[reason] += 1
        _log.warning(message, extra={"fields": {"reason": reason}})
        return Aborted(status, message)
