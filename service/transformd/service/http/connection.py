"""One client's connection: uvicorn's HTTP/1.1, with what it leaves to a proxy in front.

A client that makes no progress is dropped, a request's head is bounded, and an offer to upgrade the
protocol is declined. uvicorn's h11 parser would do the last two, at 0.3 ms more for each request.
"""

from __future__ import annotations

import asyncio
import fcntl
import json
import logging
import sys
import termios
from http import HTTPStatus
from typing import Any, cast

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_log = logging.getLogger("transformd")
_LONGEST_HEAD = 64 << 10
_MOST_PIPELINED = 256
_LOOKS_IN_A_STALL = 30
_LONGEST_JOINED_BODY = 64 << 10


class Connection(HttpToolsProtocol):
    def __init__(self, stall_seconds: float, **options: Any) -> None:
        super().__init__(**options)
        self.parser = _Parser(self)
        self._stall_seconds = stall_seconds
        self._is_receiving = True
        self._is_draining = False
        self._head_bytes = 0
        self._unsent = 0
        self._heard = self._read = self.loop.time()

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._look_later()

    def connection_lost(self, exc: Exception | None) -> None:
        self._watch.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if not self._is_draining:
            self._heard = self.loop.time()
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > _LONGEST_HEAD:
            self._drop(431, f"a request's headers may take {_LONGEST_HEAD >> 10} KiB")

    def shutdown(self) -> None:
        """From here on, a trickle of bytes earns no more time."""
        self._is_draining = True
        super().shutdown()

    def resume_writing(self) -> None:
        self._unsent = 0
        super().resume_writing()

    def on_message_begin(self) -> None:
        self._is_receiving = True
        if len(self.pipeline) > _MOST_PIPELINED:
            raise ValueError  # the parser stops, and uvicorn refuses the connection
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = 0
        if not self.is_offered_an_upgrade():
            super().on_headers_complete()
            self.cycle.transport = cast(asyncio.Transport, _Answer(self.transport, self.loop))

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if not self.is_offered_an_upgrade():
            self._is_receiving = False
            super().on_message_complete()

    def is_offered_an_upgrade(self) -> bool:
        return self.parser.should_upgrade() and b"upgrade" in dict(self.headers)

    def _look_later(self) -> None:
        self._watch = self.loop.call_later(self._stall_seconds / _LOOKS_IN_A_STALL, self._look)

    def _look(self) -> None:
        self._look_later()
        now, unsent = self.loop.time(), self._count_unsent()
        if not unsent or (unsent != self._unsent and not self._is_draining):
            self._read = now
        self._unsent = unsent
        is_answering = self.cycle is not None and not self.cycle.response_complete
        if self.flow.read_paused or (is_answering and not self._is_receiving):
            self._heard = now  # the wait is the server's
        may_be_silent = self._stall_seconds if self._is_receiving else 2 * self.timeout_keep_alive
        if now - self._read > self._stall_seconds or now - self._heard > may_be_silent:
            self._drop(408, f"the client made no progress for {self._stall_seconds:g} s")

    def _count_unsent(self) -> int:
        """With the kernel's part, which holds megabytes and would hide a slow reader's progress."""
        unsent = self.transport.get_write_buffer_size()
        if unsent and sys.platform == "linux":
            link = self.transport.get_extra_info("socket").fileno()
            unsent += int.from_bytes(fcntl.ioctl(link, termios.TIOCOUTQ, bytes(4)), sys.byteorder)
        return unsent

    def _drop(self, code: int, detail: str) -> None:
        if self.headers is not None:  # a connection that was never used is no news
            _log.warning(detail, extra={"fields": {"code": code}})
            may_answer = self.cycle is None or not self.cycle.response_started
            if may_answer and not self.transport.is_closing():
                body = json.dumps({"detail": detail})
                self.transport.write(
                    f"HTTP/1.1 {code} {HTTPStatus(code).phrase}\r\nconnection: close\r\n"
                    f"content-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n"
                    f"{body}".encode()
                )
        if self._unsent:
            self.transport.abort()
        else:
            self.transport.close()


class _Answer:
    """Writes a head together with its body, where that follows at once.

    A proxy that has passed on a head can try no other replica, if this one dies in between.
    """

    def __init__(self, transport: asyncio.Transport, loop: asyncio.AbstractEventLoop) -> None:
        self._transport, self._loop = transport, loop
        self._head: bytes | None = None

    def write(self, data: bytes) -> None:
        if self._head is None:
            self._head = data
            self._loop.call_soon(self._flush)
        elif len(data) <= _LONGEST_JOINED_BODY:
            self._head += data
            self._flush()
        else:
            self._flush()
            self._transport.write(data)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def _flush(self) -> None:
        data, self._head = self._head, b""
        if data and not self._transport.is_closing():
            self._transport.write(data)


class _Parser(httptools.HttpRequestParser):
    """llhttp stops at the head of a request that offers an upgrade, and takes it to have no body.

    So the request is read again, without the offer.
    """

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn has it
        self._connection = connection

    def feed_data(self, data: Any) -> None:
        try:
            super().feed_data(data)
        except httptools.HttpParserUpgrade as offer:
            connection = self._connection
            if not connection.is_offered_an_upgrade():
                raise
            version = self.get_http_version().encode()
            lines = [b"%b %b HTTP/%b" % (self.get_method(), connection.url, version)]
            lines += [b"%b: %b" % each for each in connection.headers if each[0] != b"upgrade"]
            connection.parser = _Parser(connection)
            connection.parser.feed_data(b"\r\n".join([*lines, b"", data[offer.args[0] :]]))
