"""The pool, when no worker can be had."""

import asyncio
import os

import pytest

from transformd.service.settings import Settings
from transformd.service.workers import pool
from transformd.service.workers.forker import Forker


def test_jobs_are_refused_while_no_worker_can_start_and_run_once_one_can(monkeypatch):
    monkeypatch.setattr(pool, "_SECONDS_BEFORE_REFUSING", 0)
    monkeypatch.setattr(pool, "_SECONDS_TO_REPLACE_A_WORKER", 0)
    monkeypatch.setattr(pool, "_SECONDS_BETWEEN_FAILED_STARTS", 0.01)

    async def cannot_fork(*_):
        raise BlockingIOError

    async def scenario(workers):
        await workers.start()
        try:
            with monkeypatch.context() as patch:
                patch.setattr(Forker, "fork", cannot_fork)
                running, waiting = workers.run(os._exit, 1), workers.run(int)
                outcomes = await asyncio.gather(running, waiting, return_exceptions=True)
                assert [*map(type, outcomes)] == [pool.Aborted, pool.NoWorker]
                assert not workers.is_ready
                with pytest.raises(pool.NoWorker):
                    await workers.run(int)
            while not workers.is_ready:
                await asyncio.sleep(0.01)
            assert await workers.run(int, "7") == 7
        finally:
            await workers.stop()

    asyncio.run(asyncio.wait_for(scenario(pool.Pool(Settings(workers=1))), 120))
