"""A typed client for the service, sync and async. It retries while the server is busy."""

from __future__ import annotations

import asyncio
import os
import random
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any, Self, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from transformd.service.lit.schemas import LitRequest, LitResponse
from transformd.service.schemas import (
    BatchResponse,
    CheckRequest,
    CheckResponse,
    TransformRequest,
    TransformResponse,
    Version,
)

Model = TypeVar("Model", bound=BaseModel)

_ANSWERED = (200, 413, 422)  # these have a status and diagnostics
_LONGEST_QUOTE = 300
# A job may wait in the queue for long, and the server bounds the job itself.
_DEFAULTS: dict[str, Any] = {"timeout": httpx.Timeout(600, connect=10)}


class ServiceError(OSError):
    """The server gave no verdict. `code` is the HTTP code, or None if nothing came back."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class _Protocol:
    """All that the two clients share, which is all but the waiting."""

    def __init__(self, url: str, token: str | None, patience: float) -> None:
        self.url = url if "://" in url else f"http://{url}"
        self.patience = patience
        token = (token or os.environ.get("TRANSFORMD_TOKEN", "")).strip()
        self.headers = httpx.Headers({"Content-Type": "application/json"})
        if token:
            self.headers.update({b"Authorization": f"Bearer {token}".encode()})

    def pause(self, response: httpx.Response, began: float) -> float | None:
        """The seconds to wait before trying again, or None to stop here."""
        if response.status_code != 503:
            return None
        asked = response.headers.get("retry-after", "")
        seconds = int(asked) if asked.isdecimal() else 1
        spread = seconds * random.uniform(1, 1.5) + 0.01  # so that clients do not return together
        return spread if time.monotonic() + spread - began <= self.patience else None

    def read(self, response: httpx.Response, model: type[Model]) -> Model:
        if response.status_code not in _ANSWERED:
            raise self.refusal(response)
        try:
            return model.model_validate_json(response.content)
        except ValidationError:
            raise self.refusal(response) from None

    def refusal(self, response: httpx.Response) -> ServiceError:
        code, said = response.status_code, " ".join(response.text[:_LONGEST_QUOTE].split())
        advice = " (set TRANSFORMD_TOKEN)" if code == 401 else ""
        return ServiceError(f"{self.url} answered {code}{advice}: {said}", code)

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            why = str(error) or type(error).__name__
            raise ServiceError(f"no answer from {self.url}: {why}") from error


class _Batch:
    """The body of a batch, and the reader of its lines."""

    def __init__(self, jobs: Iterable[TransformRequest]) -> None:
        bodies = [_body(job) for job in jobs]
        self.body = b'{"jobs":[%b]}' % b",".join(bodies)
        self._missing = len(bodies)
        self._partial = bytearray()

    def feed(self, chunk: bytes) -> Iterator[BatchResponse]:
        # httpx's own lines also end at U+2028 and the like, which JSON strings may hold.
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            line, self._partial = self._partial + end, bytearray()
            self._missing -= 1
            try:
                yield BatchResponse.model_validate_json(line)
            except ValidationError:
                raise ServiceError("the answer is not that of a batch", 200) from None
        self._partial += rest

    def finish(self) -> None:
        if self._missing:
            raise ServiceError(f"the batch ended with {self._missing} jobs unanswered", 200)


def _body(request: BaseModel) -> bytes:
    return request.model_dump_json(exclude_defaults=True).encode()


class Client:
    """A job that fails is an answer, with its `status`. Only a lack of an answer raises.

    `token` defaults to TRANSFORMD_TOKEN. `patience` is the seconds for which a 503 is retried.
    Other options go to `httpx.Client`. Threads may share a client.
    """

    def __init__(
        self, url: str, token: str | None = None, *, patience: float = 120, **options: Any
    ) -> None:
        self._protocol = _Protocol(url, token, patience)
        with self._protocol.reaching():
            self._http = httpx.Client(base_url=self._protocol.url, **_DEFAULTS | options)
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

    def version(self) -> Version:
        return self._call("/v1/version", None, Version)

    def batch(self, jobs: Iterable[TransformRequest]) -> Iterator[BatchResponse]:
        """Gives each answer as its job ends; `index` says which job."""
        batch = _Batch(jobs)
        with self._open("/v1/batch", batch.body) as response:
            if not response.is_success:
                response.read()
                raise self._protocol.refusal(response)
            for chunk in response.iter_bytes():
                yield from batch.feed(chunk)
        batch.finish()

    def _call(self, path: str, body: bytes | None, model: type[Model]) -> Model:
        with self._open(path, body) as response:
            response.read()
        return self._protocol.read(response, model)

    @contextmanager
    def _open(self, path: str, body: bytes | None) -> Iterator[httpx.Response]:
        began, method = time.monotonic(), "POST" if body else "GET"
        with self._protocol.reaching():
            while True:
                with self._http.stream(method, path, content=body) as response:
                    if (seconds := self._protocol.pause(response, began)) is None:
                        yield response
                        return
                time.sleep(seconds)


class AsyncClient:
    """`Client`, for asyncio. Cancelling a call stops its job on the server."""

    def __init__(
        self, url: str, token: str | None = None, *, patience: float = 120, **options: Any
    ) -> None:
        self._protocol = _Protocol(url, token, patience)
        with self._protocol.reaching():
            self._http = httpx.AsyncClient(base_url=self._protocol.url, **_DEFAULTS | options)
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

    async def version(self) -> Version:
        return await self._call("/v1/version", None, Version)

    async def batch(self, jobs: Iterable[TransformRequest]) -> AsyncIterator[BatchResponse]:
        """Gives each answer as its job ends; `index` says which job."""
        batch = _Batch(jobs)
        async with self._open("/v1/batch", batch.body) as response:
            if not response.is_success:
                await response.aread()
                raise self._protocol.refusal(response)
            async for chunk in response.aiter_bytes():
                for answer in batch.feed(chunk):
                    yield answer
        batch.finish()

    async def _call(self, path: str, body: bytes | None, model: type[Model]) -> Model:
        async with self._open(path, body) as response:
            await response.aread()
        return self._protocol.read(response, model)

    @asynccontextmanager
    async def _open(self, path: str, body: bytes | None) -> AsyncIterator[httpx.Response]:
        began, method = time.monotonic(), "POST" if body else "GET"
        with self._protocol.reaching():
            while True:
                async with self._http.stream(method, path, content=body) as response:
                    if (seconds := self._protocol.pause(response, began)) is None:
                        yield response
                        return
                await asyncio.sleep(seconds)
