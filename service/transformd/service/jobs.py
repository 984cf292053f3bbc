"""What a worker does for a request. It also renders the answer, to keep the event loop free."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from pydantic_core import to_json

from transformd.interpreter import api
from transformd.service import sweeps
from transformd.service.delegation import engines
from transformd.service.escapes import unescape
from transformd.service.lit import junit, runner
from transformd.service.lit.schemas import LitRequest, LitResponse
from transformd.service.schemas import (
    CheckRequest,
    CheckResponse,
    TransformRequest,
    TransformResponse,
)


class Reply(NamedTuple):
    status: api.Status
    body: bytes


def respond(request: TransformRequest, mlir_opt: engines.Other) -> TransformResponse:
    report = engines.run(request.to_api(), request.engine, mlir_opt)
    return TransformResponse.of(report, request.escaped_bytes or request.printing.bytecode)


def transform(request: TransformRequest, mlir_opt: engines.Other, as_text: bool = False) -> Reply:
    response = respond(request, mlir_opt)
    if as_text and request.printing.bytecode and response.ir is not None:
        return Reply(response.status, unescape(response.ir).encode(errors="surrogateescape"))
    return render(response, as_text)


def check(request: CheckRequest) -> Reply:
    return as_json(CheckResponse.model_validate(api.compare(request.to_api())))


def test(request: LitRequest, mlir_opt: engines.Other, as_xml: bool = False) -> Reply:
    return render_test(runner.run_file(request, mlir_opt), as_xml)


def plan_sweep(
    request: sweeps.SweepRequest, mlir_opt: engines.Other
) -> list[sweeps.Choice] | Reply:
    planned = sweeps.plan(request, mlir_opt)
    return planned if isinstance(planned, list) else as_json(planned)


def sweep_point(
    request: sweeps.SweepRequest, choice: sweeps.Choice, mlir_opt: engines.Other
) -> Reply:
    return as_json(sweeps.run_point(request, choice, mlir_opt))


def render_test(response: LitResponse, as_xml: bool) -> Reply:
    return Reply(response.status, junit.document([response]) if as_xml else to_json(response))


def render(response: TransformResponse, as_text: bool = False) -> Reply:
    """As text, an answer is the IR alone, or if there is none, the diagnostics."""
    if not as_text:
        return as_json(response)
    lines = [f"{each.as_text()}\n" for each in response.diagnostics]
    return Reply(response.status, ("".join(lines) if response.ir is None else response.ir).encode())


class _HasStatus(Protocol):
    @property
    def status(self) -> api.Status: ...


def as_json(response: _HasStatus) -> Reply:
    return Reply(response.status, to_json(response))
