"""What every request passes through: its id, the access rules, its share, logs and metrics."""

from __future__ import annotations

import asyncio
import gc
import logging
import re
import secrets
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from transformd.service.http.access import Access
from transformd.service.http.capacity import SMALL, Share
from transformd.service.http.dispatch import Dispatcher
from transformd.service.http.logs import request_id

_log = logging.getLogger("transformd")
_PLAIN_ID = re.compile(rb"[\w.-]{1,64}")
_PIECE = 256 << 10
_WORTH_COLLECTING = 4 << 20


class Gate:
    def __init__(self, app: ASGIApp, dispatcher: Dispatcher) -> None:
        self.app = app
        self.access = Access(dispatcher.settings)
        self.capacity = dispatcher.capacity
        self.metrics = dispatcher.metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        began, headers = perf_counter(), dict(scope["headers"])
        given = headers.get(b"x-request-id", b"")
        identity = given if _PLAIN_ID.fullmatch(given) else secrets.token_hex(8).encode()
        request_id.set(identity.decode())
        share = scope["share"] = Share(self.capacity)
        code = 499

        async def labelled(message: Message) -> None:
            nonlocal code
            if message["type"] == "http.response.start":
                code = message["status"]
                extra = [(b"x-request-id", identity), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message["headers"], *extra]
            elif not message.get("more_body"):
                share.leave_place()
            await (self._send_large(message, send) if _is_large(message) else send(message))

        try:
            await (self.access.refusal(scope, headers) or self.app)(scope, receive, labelled)
        finally:
            share.release()
            if share.body_bytes > _WORTH_COLLECTING:  # a failure's traceback holds it in a cycle
                asyncio.get_running_loop().call_soon(gc.collect)
            self._record(scope, code, share.received, perf_counter() - began)

    async def _send_large(self, message: Message, send: Send) -> None:
        """In pieces, since `send` waits for the client only before it writes."""
        body = message["body"]
        self.capacity.answer_bytes += len(body)
        try:
            for start in range(0, len(body), _PIECE):
                more = message.get("more_body", False) or start + _PIECE < len(body)
                await send({**message, "body": body[start : start + _PIECE], "more_body": more})
        finally:
            self.capacity.answer_bytes -= len(body)

    def _record(self, scope: Scope, code: int, received: int, seconds: float) -> None:
        route = getattr(scope.get("route"), "path", "other")  # a raw path could hold anything
        self.metrics.requests.labels(route, code).observe(seconds)
        if route not in ("/healthz", "/readyz", "/metrics"):
            fields = {
                "route": route,
                "code": code,
                "bytes": received,
                "ms": round(seconds * 1e3, 2),
            }
            _log.info("request", extra={"fields": fields})


def _is_large(message: Message) -> bool:
    return len(message.get("body", b"")) > SMALL
