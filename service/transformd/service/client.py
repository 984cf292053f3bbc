"""A typed client for the service, sync and async. It retries while the server is busy or away."""

from __future__ import annotations

import asyncio
import logging
import os
import random
import socket
import ssl
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import aclosing, asynccontextmanager, closing, contextmanager
from typing import Any, Generic, Self, TypeVar

import httpx
from pydantic import BaseModel, ValidationError
from socksio import SOCKSError

from transformd.service.host import is_loopback
from transformd.service.lit.schemas import LitRequest, LitResponse
from transformd.service.measuring.schemas import (
    CompileRequest,
    CompileResponse,
    MeasureRequest,
    MeasureResponse,
)
from transformd.service.schemas import (
    BatchResponse,
    CheckRequest,
    CheckResponse,
    TransformRequest,
    TransformResponse,
    Version,
)
from transformd.service.sweeps import Point, SweepRequest

Model = TypeVar("Model", bound=BaseModel)
T = TypeVar("T")

_log = logging.getLogger("transformd")
_ANSWERED = (200, 413, 422)  # these have a status and diagnostics
_BUSY = (502, 503)  # a proxy says 502 while no replica is up
_UNREACHED = (httpx.ConnectError, httpx.ConnectTimeout)
_DROPPED = (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError)
_MEASURE = "/v1/measure"
_PATIENCE = 120
_PATIENCE_WITH_A_STRANGER = 20  # an address that has never answered may be a typing error
_MOST_DROPS = 2  # the request itself could be what ends each server that it reaches
_FAILURES_BEFORE_A_WARNING = 5
_LONGEST_QUOTE = 300
# A job may wait in the queue for long, and the server bounds the job itself.
_DEFAULTS: dict[str, Any] = {"timeout": httpx.Timeout(600, connect=10)}


class ServiceError(OSError):
    """The server gave no verdict. `code` is the HTTP code, or None if nothing came back."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class NotStarted(ServiceError):
    """A batch or a sweep was refused as a whole. `response` has the status and the reasons."""

    def __init__(self, response: TransformResponse, code: int) -> None:
        super().__init__("\n".join(each.as_text() for each in response.diagnostics), code)
        self.response = response


class _Protocol:
    """All that the two clients share, which is all but the waiting."""

    def __init__(self, url: str, token: str | None, patience: float | None) -> None:
        self.has_answered = False
        self.url = url if "://" in url else f"http://{url}"
        self.patience = patience
        token = (token or os.environ.get("TRANSFORMD_TOKEN", "")).strip()
        self.headers = httpx.Headers({"Content-Type": "application/json"})
        if token:
            self.headers.update({b"Authorization": f"Bearer {token}".encode()})

    def connect(self, kind: Callable[..., T], options: dict[str, Any]) -> T:
        """An httpx client. No proxy could reach this machine's loopback, so none is asked."""
        try:
            url = httpx.URL(self.url)
            is_direct = url.scheme == "http" and is_loopback(url.host)
            return kind(base_url=url, **_DEFAULTS | {"trust_env": not is_direct} | options)
        except (httpx.InvalidURL, ValueError) as error:  # such as a proxy of an unknown kind
            raise ServiceError(f"no answer from {self.url}: {error}") from error

    def read(self, response: httpx.Response, model: type[Model]) -> Model:
        if response.status_code not in _ANSWERED:
            raise self.refusal(response)
        try:
            return model.model_validate_json(response.content)
        except ValidationError:
            raise self.refusal(response) from None

    def not_started(self, response: httpx.Response) -> NotStarted:
        return NotStarted(self.read(response, TransformResponse), response.status_code)

    def refusal(self, response: httpx.Response) -> ServiceError:
        code, said = response.status_code, " ".join(response.text[:_LONGEST_QUOTE].split())
        advice = " (set TRANSFORMD_TOKEN)" if code == 401 else ""
        return ServiceError(f"{self.url} answered {code}{advice}: {said}", code)

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, httpx.InvalidURL, SOCKSError) as error:
            why = str(error) or type(error).__name__
            raise ServiceError(f"no answer from {self.url}: {why}") from error


class _Retries:
    """For one request: each method gives the seconds to wait before it is sent again."""

    def __init__(self, protocol: _Protocol) -> None:
        self._protocol = protocol
        self._began = time.monotonic()
        self._failures = 0
        self._drops = 0

    def after(self, response: httpx.Response) -> float | None:
        self._protocol.has_answered = True
        if response.status_code not in _BUSY:
            return None
        asked = response.headers.get("retry-after", "")
        return self._within_patience(int(asked) if asked.isdecimal() else 1)

    def after_failure(self, error: httpx.TransportError) -> float:
        """Raises the error again where waiting cannot help."""
        self._failures += 1
        self._drops += isinstance(error, _DROPPED)
        may_pass = isinstance(error, _UNREACHED + _DROPPED) and not _is_misaddressed(error)
        seconds = self._within_patience(min(self._failures / 10, 1))
        if not may_pass or self._drops > _MOST_DROPS or seconds is None:
            raise error
        if self._failures == _FAILURES_BEFORE_A_WARNING:
            url, left = self._protocol.url, self._seconds_left()
            _log.warning("no answer from %s (%s): trying for %.0f s more", url, error, left)
        return seconds

    def _within_patience(self, seconds: float) -> float | None:
        spread = seconds * random.uniform(1, 1.5) + 0.01  # so that clients do not return together
        return spread if spread <= self._seconds_left() else None

    def _seconds_left(self) -> float:
        patience = self._protocol.patience
        if patience is None:
            patience = _PATIENCE if self._protocol.has_answered else _PATIENCE_WITH_A_STRANGER
        return self._began + patience - time.monotonic()


def _is_misaddressed(error: BaseException | None) -> bool:
    while error and not isinstance(error, socket.gaierror | ssl.SSLError):
        error = error.__cause__ or error.__context__
    return error is not None


class _Lines(Generic[Model]):
    """Reads a streamed answer. A stream that is cut short must not pass for a whole one."""

    def __init__(self, model: type[Model], total: int | None = None) -> None:
        self._model = model
        self._total = total
        self._count = 0
        self._partial = bytearray()

    def feed(self, chunk: bytes) -> Iterator[Model]:
        # httpx's own lines also end at U+2028 and the like, which JSON strings may hold.
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            line, self._partial = self._partial + end, bytearray()
            try:
                answer = self._model.model_validate_json(line)
            except ValidationError:
                raise ServiceError("a line of the stream is not an answer", 200) from None
            self._count += 1
            self._total = getattr(answer, "total", self._total)
            yield answer
        self._partial += rest

    def finish(self) -> None:
        if self._count != self._total:
            missing = "all" if self._total is None else self._total - self._count
            raise ServiceError(f"the stream ended with {missing} jobs unanswered", 200)


def _batch(jobs: Iterable[TransformRequest]) -> tuple[bytes, _Lines[BatchResponse]]:
    bodies = [_body(job) for job in jobs]
    return b'{"jobs":[%b]}' % b",".join(bodies), _Lines(BatchResponse, len(bodies))


def _request(
    http: httpx.Client | httpx.AsyncClient, path: str, body: bytes | None
) -> httpx.Request:
    # A connection that is kept would take every point to one replica.
    headers = {"Connection": "close"} if path == _MEASURE else {}
    return http.build_request("POST" if body else "GET", path, content=body, headers=headers)


def _body(request: BaseModel) -> bytes:
    return request.model_dump_json(exclude_defaults=True).encode()


class Client:
    """A job that fails is an answer, with its `status`. Only a lack of an answer raises.

    `token` defaults to TRANSFORMD_TOKEN. `patience` is the seconds for which a request is sent
    again while the server is busy or refuses connections: by default 120, or 20 if it has never
    answered. Other options go to `httpx.Client`. Threads may share a client.
    """

    def __init__(
        self, url: str, token: str | None = None, *, patience: float | None = None, **options: Any
    ) -> None:
        self._protocol = _Protocol(url, token, patience)
        self._http = self._protocol.connect(httpx.Client, options)
        self._http.headers.update(self._protocol.headers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def transform(self, request: TransformRequest) -> TransformResponse:
        return self._call("/v1/transform", _body(request), TransformResponse)

    def check(self, request: CheckRequest) -> CheckResponse:
        return self._call("/v1/check", _body(request), CheckResponse)

    def test(self, request: LitRequest) -> LitResponse:
        return self._call("/v1/test", _body(request), LitResponse)

    def compile(self, request: CompileRequest) -> CompileResponse:
        return self._call("/v1/compile", _body(request), CompileResponse)

    def measure(self, request: MeasureRequest) -> MeasureResponse:
        return self._call(_MEASURE, _body(request), MeasureResponse)

    def version(self) -> Version:
        return self._call("/v1/version", None, Version)

    def batch(self, jobs: Iterable[TransformRequest]) -> Iterator[BatchResponse]:
        """Gives each answer as its job ends; `index` says which job."""
        return self._stream("/v1/batch", *_batch(jobs))

    def sweep(self, request: SweepRequest) -> Iterator[Point]:
        """Gives each point as it ends. Raises `NotStarted` if there are none."""
        return self._stream("/v1/sweep", _body(request), _Lines(Point))

    def _stream(self, path: str, body: bytes, lines: _Lines[Model]) -> Iterator[Model]:
        with self._open(path, body) as response:
            if not response.is_success:
                response.read()
                raise self._protocol.not_started(response)
            for chunk in response.iter_bytes():
                yield from lines.feed(chunk)
        lines.finish()

    def _call(self, path: str, body: bytes | None, model: type[Model]) -> Model:
        with self._open(path, body) as response:
            response.read()
        return self._protocol.read(response, model)

    @contextmanager
    def _open(self, path: str, body: bytes | None) -> Iterator[httpx.Response]:
        retries = _Retries(self._protocol)
        with self._protocol.reaching():
            request = _request(self._http, path, body)
            while True:
                try:
                    response = self._http.send(request, stream=True)
                except httpx.TransportError as error:
                    time.sleep(retries.after_failure(error))
                    continue
                with closing(response):
                    if (seconds := retries.after(response)) is None:
                        yield response
                        return
                time.sleep(seconds)


class AsyncClient:
    """`Client`, for asyncio. Cancelling a call stops its job on the server."""

    def __init__(
        self, url: str, token: str | None = None, *, patience: float | None = None, **options: Any
    ) -> None:
        self._protocol = _Protocol(url, token, patience)
        self._http = self._protocol.connect(httpx.AsyncClient, options)
        self._http.headers.update(self._protocol.headers)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._http.aclose()

    async def transform(self, request: TransformRequest) -> TransformResponse:
        return await self._call("/v1/transform", _body(request), TransformResponse)

    async def check(self, request: CheckRequest) -> CheckResponse:
        return await self._call("/v1/check", _body(request), CheckResponse)

    async def test(self, request: LitRequest) -> LitResponse:
        return await self._call("/v1/test", _body(request), LitResponse)

    async def compile(self, request: CompileRequest) -> CompileResponse:
        return await self._call("/v1/compile", _body(request), CompileResponse)

    async def measure(self, request: MeasureRequest) -> MeasureResponse:
        return await self._call(_MEASURE, _body(request), MeasureResponse)

    async def version(self) -> Version:
        return await self._call("/v1/version", None, Version)

    def batch(self, jobs: Iterable[TransformRequest]) -> AsyncIterator[BatchResponse]:
        """Gives each answer as its job ends; `index` says which job."""
        return self._stream("/v1/batch", *_batch(jobs))

    def sweep(self, request: SweepRequest) -> AsyncIterator[Point]:
        """Gives each point as it ends. Raises `NotStarted` if there are none."""
        return self._stream("/v1/sweep", _body(request), _Lines(Point))

    async def _stream(self, path: str, body: bytes, lines: _Lines[Model]) -> AsyncIterator[Model]:
        async with self._open(path, body) as response:
            if not response.is_success:
                await response.aread()
                raise self._protocol.not_started(response)
            async for chunk in response.aiter_bytes():
                for answer in lines.feed(chunk):
                    yield answer
        lines.finish()

    async def _call(self, path: str, body: bytes | None, model: type[Model]) -> Model:
        async with self._open(path, body) as response:
            await response.aread()
        return self._protocol.read(response, model)

    @asynccontextmanager
    async def _open(self, path: str, body: bytes | None) -> AsyncIterator[httpx.Response]:
        retries = _Retries(self._protocol)
        with self._protocol.reaching():
            request = _request(self._http, path, body)
            while True:
                try:
                    response = await self._http.send(request, stream=True)
                except httpx.TransportError as error:
                    await asyncio.sleep(retries.after_failure(error))
                    continue
                async with aclosing(response):
                    if (seconds := retries.after(response)) is None:
                        yield response
                        return
                await asyncio.sleep(seconds)
