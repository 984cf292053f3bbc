"""Receives a request's body, within its limits, and has it decoded."""

from __future__ import annotations

import asyncio
import zlib
from collections.abc import AsyncIterator
from typing import Any, TypeVar

from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import Request

from transformd.ir.core.budget import MIB
from transformd.service import decoding
from transformd.service.decoding import Malformed
from transformd.service.http.capacity import SMALL, Share
from transformd.service.http.dispatch import Dispatcher

Model = TypeVar("Model", bound=BaseModel)

_GZIP = 16 + zlib.MAX_WBITS

schemas: dict[str, type[BaseModel]] = {}
"""The models that `documented` has named, for the OpenAPI document."""


class TooLarge(Exception):
    """The body is past its limit."""


def documented(model: type[BaseModel], *, as_form: bool = False) -> dict[str, Any]:
    """The `openapi_extra` of a route that reads its own body."""
    schemas[model.__name__] = model
    media = ["application/json", "multipart/form-data"][: 1 + as_form]
    schema = {"schema": {"$ref": f"#/components/schemas/{model.__name__}"}}
    return {"requestBody": {"required": True, "content": dict.fromkeys(media, schema)}}


async def read(request: Request, model: type[Model]) -> Model:
    body, content_type = await _receive(request), request.headers.get("content-type", "")
    arguments = body, model, content_type
    if len(body) <= SMALL:
        job, weight = decoding.decode_and_weigh(*arguments)
    else:
        dispatcher = Dispatcher.of(request)
        job, weight = await dispatcher.run(
            request, lambda: dispatcher.decode(decoding.decode_and_weigh, *arguments)
        )
    if weight > 2 * len(body) + SMALL:
        Share.of(request).hold(weight - len(body))
    return job


async def read_batch(request: Request) -> list[bytes]:
    dispatcher, body = Dispatcher.of(request), await _receive(request)
    return await dispatcher.run(request, lambda: dispatcher.decode(decoding.split_batch, body))


async def _receive(request: Request) -> bytes:
    """The limit holds both for what is sent and for what that inflates to."""
    share, most = Share.of(request), Dispatcher.of(request).settings.body_mib * MIB
    if int(request.headers.get("content-length", 0)) > most:
        raise TooLarge
    pieces: AsyncIterator[bytes] = request.stream()
    encoding = request.headers.get("content-encoding", "identity").lower()
    if encoding in ("gzip", "x-gzip"):
        pieces = _inflated(pieces, most)
    elif encoding != "identity":
        detail = "Content-Encoding: only gzip can be read"
        raise HTTPException(415, detail, {"Accept-Encoding": "gzip"})
    body = bytearray()  # a list of pieces would take far more than it counts, if they are tiny
    async for piece in pieces:
        if len(body) + len(piece) > most:
            raise TooLarge
        share.received += len(piece)
        share.hold(len(piece))
        body += piece
    return bytes(body)


async def _inflated(pieces: AsyncIterator[bytes], most: int) -> AsyncIterator[bytes]:
    member, received = zlib.decompressobj(_GZIP), 0
    async for piece in pieces:
        received += len(piece)
        if received > most:
            raise TooLarge
        while piece:
            if member.eof:  # `cat a.gz b.gz` is gzip too
                member = zlib.decompressobj(_GZIP)
            try:
                yield member.decompress(piece, MIB)
            except zlib.error:
                raise Malformed("body: it is not gzip, as Content-Encoding says") from None
            piece = member.unused_data if member.eof else member.unconsumed_tail
            await asyncio.sleep(0)
    if not member.eof:
        raise Malformed("body: its gzip stream is cut short")
