"""Runs a payload's script before it is compiled, if it has one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from transformd.interpreter import api
from transformd.interpreter.engine.entry import DEFAULT_ENTRY_POINT
from transformd.service import host
from transformd.service.delegation import engines
from transformd.service.native import CompileError
from transformd.service.native.compiler import Compiler


def has_script(request: api.Request) -> bool:
    if request.entry_point != DEFAULT_ENTRY_POINT:
        return request.entry_point is not None
    return bool(request.script or request.libraries) or DEFAULT_ENTRY_POINT in request.payload


def host_target(threads: int) -> dict[str, Any]:
    """This machine, with as many cores as the code may use."""
    return {"CPU": host.describe()["CPU"] | {"cores": threads}}


def schedule(request: api.Request, compiler: Compiler) -> api.Report:
    """A query that neither the target nor the payload answers is asked of this machine."""
    if not has_script(request):
        request = replace(request, entry_point=None)
    report = engines.run(replace(request, is_compiled=True), "auto", compiler.other_engine)
    is_unanswered = any(query.source == "none" for query in report.queries)
    if report.status != "ok" and is_unanswered and request.target is None:
        return schedule(replace(request, target=host_target(compiler.threads)), compiler)
    return report


def schedule_or_raise(
    payload: str, script: str | None, compiler: Compiler, fields: Mapping[str, Any]
) -> str:
    report = schedule(api.Request(payload, script, **fields), compiler)
    if report.ir is None:
        said = (f"{d.location.position}: {d.severity}: {d.message}" for d in report.diagnostics)
        raise CompileError("\n".join(said))
    return report.ir
