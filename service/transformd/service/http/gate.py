"""What every request passes through: its id, the token, the limits on bodies, logs and metrics."""

from __future__ import annotations

import logging
import re
import secrets
from time import perf_counter

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from transformd.ir.core.budget import MIB
from transformd.service.http.logs import request_id
from transformd.service.http.metrics import Metrics
from transformd.service.settings import Settings
from transformd.service.workers.pool import Busy

_log = logging.getLogger("transformd")
_PLAIN_ID = re.compile(rb"[\w.-]{1,64}")


class TooLarge(Exception):
    """The body is past its limit."""


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics) -> None:
        self.app = app
        self.settings = settings
        self.metrics = metrics
        self._token = settings.token and settings.token.get_secret_value().encode()
        self._buffered = 0
        metrics.body_bytes.set_function(lambda: self._buffered)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        began, headers = perf_counter(), dict(scope["headers"])
        given = headers.get(b"x-request-id", b"")
        identity = given if _PLAIN_ID.fullmatch(given) else secrets.token_hex(8).encode()
        request_id.set(identity.decode())
        code, received, most = 499, 0, self.settings.body_mib * MIB

        async def limited() -> Message:
            nonlocal received
            if int(headers.get(b"content-length", 0)) > most:
                raise TooLarge
            message = await receive()
            size = len(message.get("body", b""))
            received += size
            self._buffered += size
            if received > most:
                raise TooLarge
            if size and self._buffered > max(self.settings.buffer_mib * MIB, received):
                raise Busy
            return message

        async def labelled(message: Message) -> None:
            nonlocal code
            if message["type"] == "http.response.start":
                code = message["status"]
                extra = [(b"x-request-id", identity), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message["headers"], *extra]
            await send(message)

        try:
            is_allowed = not scope["path"].startswith("/v1/") or self._is_authorized(headers)
            await (self.app if is_allowed else _unauthorized())(scope, limited, labelled)
        finally:
            self._buffered -= received
            self._record(scope, code, received, perf_counter() - began)

    def _is_authorized(self, headers: dict[bytes, bytes]) -> bool:
        if not self._token:
            return True
        scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
        return scheme.lower() == b"bearer" and secrets.compare_digest(token.strip(), self._token)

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


def _unauthorized() -> ASGIApp:
    detail = "this server needs its token: send `Authorization: Bearer TOKEN`"
    return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
