"""The server's end of one warm process.

The event loop itself writes the job and reads the answer. Pool libraries hand both through
threads, and those hand-overs cost a tenth of a small job's round trip.
"""

from __future__ import annotations

import asyncio
import multiprocessing
import pickle
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from transformd.service.workers import process

_FORKS: Any = multiprocessing.get_context("forkserver")


class Died(Exception):
    """The process ended before it answered."""


class NeverBegan(Died):
    """It ended before it had read the job."""


class Worker(asyncio.Protocol):
    def __init__(self) -> None:
        self.is_usable = True
        self.has_ended = asyncio.Event()
        self._received = bytearray()
        self._answer: asyncio.Future[bytearray] | None = None

    async def call(self, function: Callable[..., Any], arguments: Sequence[object]) -> Any:
        """A call that is cancelled ends the process, which is the only way to stop its job."""
        self._answer = asyncio.get_running_loop().create_future()
        self._transport.write(pickle.dumps((function, arguments)))
        try:
            frame = await self._answer
        except asyncio.CancelledError:
            self.is_usable = False
            self._transport.abort()
            raise
        finally:
            self._answer = None
        outcome = pickle.loads(memoryview(frame)[process.HEADER.size :])
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def connection_made(self, transport: Any) -> None:
        self._transport: asyncio.Transport = transport

    def data_received(self, data: bytes) -> None:
        frame, header = self._received, process.HEADER
        frame += data
        if len(frame) >= header.size and len(frame) == header.size + header.unpack_from(frame)[0]:
            self._received = bytearray()
            if self._answer and not self._answer.done():
                self._answer.set_result(frame)

    def connection_lost(self, error: Exception | None) -> None:
        self.is_usable = False
        self.has_ended.set()
        if self._answer and not self._answer.done():
            # A socket that is closed with data unread gives its peer an error, not an end of file.
            self._answer.set_exception(NeverBegan() if error else Died())


@asynccontextmanager
async def started(memory_mib: int) -> AsyncIterator[Worker]:
    """A fork of a process that has imported `warm`. It is killed when the block ends."""
    _FORKS.set_forkserver_preload([f"{__package__}.warm", process.__name__])
    ours, theirs = socket.socketpair()
    child = _FORKS.Process(target=process.serve, args=(theirs, memory_mib), daemon=True)
    transport, worker = await asyncio.get_running_loop().create_unix_connection(Worker, sock=ours)
    try:
        with theirs:
            await asyncio.to_thread(child.start)
        yield worker
    finally:
        transport.abort()
        if child.is_alive():
            child.kill()
