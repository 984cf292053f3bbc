"""The server's end of one warm process.

The event loop itself writes the job and reads the answer. Pool libraries hand both through
threads, and those hand-overs cost a tenth of a small job's round trip.
"""

from __future__ import annotations

import asyncio
import os
import pickle
import signal
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from transformd.service.workers import process
from transformd.service.workers.forker import Forker


class Died(Exception):
    """The process ended before it answered."""


class NeverBegan(Died):
    """It ended before it had read the job."""


class Worker(asyncio.Protocol):
    def __init__(self) -> None:
        self.is_usable = True
        self.has_exited = False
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
        self.has_exited = self.is_usable
        self.is_usable = False
        self.has_ended.set()
        if self._answer and not self._answer.done():
            # A socket that is closed with data unread gives its peer an error, not an end of file.
            self._answer.set_exception(NeverBegan() if error else Died())


@asynccontextmanager
async def started(forker: Forker) -> AsyncIterator[Worker]:
    """A warm process. It ends with the block, and with this process, however that ends."""
    ours, theirs = socket.socketpair()
    lifeline, held = os.pipe()
    try:
        with theirs:
            pid = await forker.fork(theirs, lifeline)
        transport, worker = await asyncio.get_running_loop().create_unix_connection(
            Worker, sock=ours
        )
        try:
            yield worker
        finally:
            if not worker.has_exited:  # or the id could be another process's by now
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            transport.abort()
    finally:
        ours.close()
        os.close(lifeline)
        os.close(held)
