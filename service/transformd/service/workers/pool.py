"""A bounded queue in front of Pebble, which stops and replaces a worker that overruns.

Each worker is a Pebble pool of one. The workers of a larger pool share a pipe and its lock, so one
that is killed at the wrong moment would fail or stall the others' jobs.
"""

from __future__ import annotations

import asyncio
import logging
import multiprocessing
import os
from collections import Counter
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any, Literal, TypeVar

from pebble import CONSTS, ProcessExpired, ProcessPool

from transformd.service.crashes import INTERNAL_ERROR, WORKER_DIED
from transformd.service.settings import Settings
from transformd.service.workers import process

T = TypeVar("T")

_log = logging.getLogger("transformd")
_FORKS: Any = multiprocessing.get_context("forkserver")
_POLL_SECONDS = 0.05  # how soon an overrun or a death is noticed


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
        self._idle = asyncio.Queue[ProcessPool]()

    async def start(self) -> None:
        # Each worker has one core; a BLAS thread pool would not survive the fork either.
        os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
        CONSTS.sleep_unit = _POLL_SECONDS
        _FORKS.set_forkserver_preload(["pebble", f"{__package__}.warm", process.__name__])
        for _ in range(self.settings.workers):
            worker = self._new_worker()
            await asyncio.wrap_future(worker.schedule(os.getpid))
            self._idle.put_nowait(worker)

    def stop(self) -> None:
        while not self._idle.empty():
            worker = self._idle.get_nowait()
            worker.stop()  # type: ignore[no-untyped-call]
            worker.join()

    def _new_worker(self) -> ProcessPool:
        limits = [self.settings.memory_mib]
        return ProcessPool(1, initializer=process.initialize, initargs=limits, context=_FORKS)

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
            result: T = await self._call([function, arguments], limit / 1e3)
            return result
        except TimeoutError:
            raise self._abort(
                "timeout", "limit", f"exceeded the time limit of {limit} ms"
            ) from None
        except MemoryError:
            message = f"exceeded the limit of {self.settings.memory_mib} MiB of memory"
            raise self._abort("memory", "limit", message) from None
        except (ProcessExpired, BrokenProcessPool):
            raise self._abort("died", "failed", WORKER_DIED) from None
        except process.Bug as bug:
            message = f"{INTERNAL_ERROR} ({bug}): this is a bug in transformd"
            raise self._abort("bug", "failed", message) from None
        finally:
            self.active -= 1

    async def _call(self, job: list[Any], seconds: float) -> Any:
        worker = await self._idle.get()
        try:
            with suppress(BrokenProcessPool):  # it died while idle, so the job never began
                if worker.active:
                    return await asyncio.wrap_future(
                        worker.schedule(process.run, job, timeout=seconds)
                    )
            worker = self._replace(worker)
            return await asyncio.wrap_future(worker.schedule(process.run, job, timeout=seconds))
        except ProcessExpired:
            worker = self._replace(worker)  # it may have died holding its lock
            raise
        finally:
            self._idle.put_nowait(worker)

    def _replace(self, worker: ProcessPool) -> ProcessPool:
        worker.stop()  # type: ignore[no-untyped-call]
        asyncio.get_running_loop().run_in_executor(None, worker.join)
        return self._new_worker()

    def _abort(self, reason: str, status: Literal["limit", "failed"], message: str) -> Aborted:
        self.aborted[reason] += 1
        _log.warning(message, extra={"fields": {"reason": reason}})
        return Aborted(status, message)
