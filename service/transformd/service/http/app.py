"""Puts the service together."""

from __future__ import annotations

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from pydantic.json_schema import models_json_schema
from starlette.requests import ClientDisconnect

from transformd.service import decoding, jobs, playground
from transformd.service.http import (
    bodies,
    native_routes,
    opt_routes,
    status_routes,
    sweep_routes,
    transform_routes,
)
from transformd.service.http.bodies import TooLarge
from transformd.service.http.capacity import Busy
from transformd.service.http.dispatch import Dispatcher
from transformd.service.http.gate import Gate
from transformd.service.schemas import TransformResponse
from transformd.service.settings import Settings
from transformd.service.workers.pool import Aborted, NoWorker

_ROUTERS = (
    transform_routes.router,
    sweep_routes.router,
    native_routes.router,
    opt_routes.router,
    status_routes.router,
)


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Adds the schemas of the bodies that routes read themselves, and the token."""
        document = super().openapi()
        _, found = models_json_schema(
            [(model, "validation") for model in bodies.schemas.values()],
            ref_template="#/components/schemas/{model}",
        )
        document["components"]["schemas"] |= found["$defs"]
        if self.state.dispatcher.settings.token:  # so that /docs asks for it
            bearer = {"type": "http", "scheme": "bearer"}
            document["components"]["securitySchemes"] = {"token": bearer}
            for path, operations in document["paths"].items():
                for operation in operations.values() if path.startswith("/v1/") else ():
                    operation["security"] = [{"token": []}]
        return document


def create_app(settings: Settings) -> FastAPI:
    dispatcher = Dispatcher(settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        await dispatcher.pool.start()
        gc.freeze()  # so that a collection looks at the requests alone
        yield
        await dispatcher.pool.stop()

    app = _App(
        title="transformd",
        summary="Runs MLIR transform-dialect scripts.",
        version=version("transformd"),
        lifespan=lifespan,
        docs_url=None,  # FastAPI's own pages load from a CDN
        redoc_url=None,
    )
    app.state.dispatcher = dispatcher
    for router in _ROUTERS:
        app.include_router(router)
    playground.add_to(app)
    for refusal in (
        decoding.Malformed,
        NoWorker,
        RequestValidationError,
        Busy,
        Aborted,
        TooLarge,
        ClientDisconnect,
    ):
        app.add_exception_handler(refusal, _refuse)
    app.add_middleware(Gate, dispatcher=dispatcher)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Encoding", "Prefer", "X-Request-ID"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    match error:
        case Busy():
            return JSONResponse({"detail": "the server is busy: retry"}, 503, {"Retry-After": "1"})
        case NoWorker():
            return JSONResponse({"detail": "no worker is alive: retry"}, 503, {"Retry-After": "1"})
        case Aborted() if request.method == "POST":  # while its body was decoded
            reply = jobs.render(TransformResponse.refusal(error.status, str(error)))
            return Response(reply.body, 422, media_type="application/json")
        case Aborted():  # on a route whose answers have no status
            return JSONResponse({"detail": str(error)}, 503, {"Retry-After": "1"})
        case TooLarge():
            most = Dispatcher.of(request).settings.body_mib
            limit = f"exceeded the limit of {most} MiB of request body"
            reply = jobs.render(TransformResponse.refusal("limit", limit))
            return Response(reply.body, 413, media_type="application/json")
        case ClientDisconnect():
            return Response(status_code=499)
        case RequestValidationError():
            return JSONResponse({"detail": decoding.describe(error.errors())}, 400)
    return JSONResponse({"detail": str(error).encode(errors="replace").decode()}, 400)
