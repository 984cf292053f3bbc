"""What an operator asks of the service."""

from __future__ import annotations

from importlib.metadata import version
from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from transformd.interpreter.support import Engine, OpSupport, dialects
from transformd.service import op_table
from transformd.service.decoding import Malformed
from transformd.service.delegation.mlir_opt import MlirOpt
from transformd.service.http.dispatch import REFUSALS, Dispatcher
from transformd.service.schemas import Tool, Version
from transformd.service.workers.pool import NoWorker

router = APIRouter()


@router.get("/healthz")
async def healthz() -> dict[str, str]:
    """Answers while the process is alive."""
    return {"status": "ok"}


@router.get("/readyz", responses={503: {"description": "No worker is alive"}})
async def readyz(request: Request) -> dict[str, str]:
    """Answers while workers are alive, however long the queue is."""
    if not Dispatcher.of(request).pool.is_ready:
        raise NoWorker
    return {"status": "ok"}


@router.get("/v1/version", responses={401: REFUSALS[401]})
async def get_version(request: Request) -> Version:
    """The release, the MLIR version that it speaks, and the engines that this server has."""
    settings = Dispatcher.of(request).settings
    release = MlirOpt(settings.mlir_opt).release if settings.mlir_opt else None  # `serve` has asked
    return Version(
        version=version("transformd"),
        engines=["builtin", "mlir-opt"][: 1 + (settings.mlir_opt is not None)],
        tool=Tool.model_validate(release) if release else None,
        assembly=settings.generates_code,
        measure=settings.measure,
    )


@router.get(
    "/v1/ops",
    response_model=list[OpSupport],
    responses={
        200: {"content": {"text/markdown": {}}},
        "4XX": {"description": "400 for an unknown filter, 401 without the token"},
        503: REFUSALS[503],
    },
)
async def ops(
    request: Request,
    dialect: str | None = None,
    engine: Engine | None = None,
    format: Literal["json", "markdown"] = "json",
) -> Response:
    """The supported ops, sorted by name."""
    if dialect is not None and dialect not in dialects():
        raise Malformed(f"dialect: expected one of {', '.join(dialects())}")
    dispatcher, arguments = Dispatcher.of(request), (op_table.render, format, dialect, engine)
    text = await dispatcher.run(request, lambda: dispatcher.pool.run(*arguments))
    media_type = "application/json" if format == "json" else "text/markdown"
    return Response(text, media_type=media_type)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def metrics(request: Request) -> Response:
    """Figures for Prometheus."""
    registry = Dispatcher.of(request).metrics.registry
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
