"""The routes."""

from __future__ import annotations

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from transformd.interpreter import api
from transformd.service.schemas import (
    CheckRequest,
    CheckResponse,
    TransformRequest,
    TransformResponse,
)


def create_app() -> FastAPI:
    app = FastAPI(
        title="transformd",
        summary="Runs MLIR transform-dialect scripts.",
        version=version("transformd"),
    )

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        faults = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()]
        return JSONResponse({"detail": ascii("; ".join(faults))[1:-1]}, 400)

    @app.get("/healthz")
    async def healthz() -> dict[str, str]:
        """Answers while the process is alive."""
        return {"status": "ok"}

    @app.post(
        "/v1/transform",
        response_model=TransformResponse,
        responses={422: {"model": TransformResponse, "description": "Any status but ok"}},
    )
    def transform(request: TransformRequest) -> Response:  # not async: it runs on a thread
        """Runs a script on a payload."""
        response = TransformResponse.of(api.run(request.to_api()))
        code = 200 if response.status == "ok" else 422
        return Response(response.model_dump_json(), code, media_type="application/json")

    @app.post(
        "/v1/check",
        response_model=CheckResponse,
        responses={422: {"model": CheckResponse, "description": "Any status but ok"}},
    )
    def check(request: CheckRequest) -> Response:
        """Compares what two payloads compute."""
        response = CheckResponse.model_validate(api.compare(request.to_api()))
        code = 200 if response.status == "ok" else 422
        return Response(response.model_dump_json(), code, media_type="application/json")

    return app
