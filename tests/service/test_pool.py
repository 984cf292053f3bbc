"""The pool, when the system fails it or its workers."""

import asyncio
import os
import subprocess
import sys

import psutil
import pytest

from transformd.service.delegation.children import Child
from transformd.service.settings import Settings
from transformd.service.workers import pool
from transformd.service.workers.forker import Forker
from transformd.service.workers.worker import Worker


def in_a_pool(scenario):
    async def run(workers):
        await workers.start()
        try:
            await scenario(workers)
        finally:
            await workers.stop()

    asyncio.run(asyncio.wait_for(run(pool.Pool(Settings(workers=1))), 120))


def test_jobs_are_refused_while_no_worker_can_start_and_run_once_one_can(monkeypatch):
    monkeypatch.setattr(pool, "_SECONDS_BEFORE_REFUSING", 0)
    monkeypatch.setattr(pool, "_SECONDS_TO_REPLACE_A_WORKER", 0)
    monkeypatch.setattr(pool, "_SECONDS_BETWEEN_FAILED_STARTS", 0.01)

    async def cannot_fork(*_):
        raise BlockingIOError

    async def scenario(workers):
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

    in_a_pool(scenario)


def test_a_fault_of_the_system_is_not_called_a_bug():
    async def scenario(workers):
        with pytest.raises(pool.Aborted, match=r"temporary file .* \(No such file or directory\)$"):
            await workers.run(os.mkdir, "/no/such/folder")
        assert workers.aborted == {"system": 1}

    in_a_pool(scenario)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt others")
def test_what_a_worker_leaves_running_goes_to_the_helper():
    """Or it would go to process 1: in a container the server, which keeps it as a zombie."""

    async def scenario(workers):
        said = await workers.run(subprocess.getoutput, "sleep 600 > /dev/null 2>&1 & echo $!")
        orphan = psutil.Process(int(said))
        try:
            assert orphan.ppid() == await workers.run(os.getppid)
        finally:
            orphan.kill()

    in_a_pool(scenario)


def test_a_kill_while_a_tool_starts_would_leave_no_folder(tmp_path, monkeypatch):
    real, seen = subprocess.Popen, []

    def start(*arguments, **options):
        seen.append(os.listdir(tmp_path))
        return real(*arguments, **options)

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("subprocess.Popen", start)
    with Child("true", 1) as child:
        assert (child.run([]), seen) == (0, [[]])


def test_a_stop_is_not_lost_on_a_worker_that_has_just_started(monkeypatch):
    real = Worker.call

    async def scenario(workers):
        (keeper,) = workers._keepers

        async def call(worker, function, arguments):
            answer = await real(worker, function, arguments)
            keeper.cancel()
            return answer

        monkeypatch.setattr(Worker, "call", call)
        with pytest.raises(pool.Aborted):
            await workers.run(os._exit, 1)
        await asyncio.wait([keeper], timeout=60)
        assert keeper.cancelled()

    in_a_pool(scenario)
