"""Chooses the engine for a request."""

from __future__ import annotations

from typing import Literal

from transformd.interpreter import api

Engine = Literal["auto", "builtin", "mlir-opt"]

HOW_TO_DELEGATE = "`--mlir-opt PATH` hands such requests to a real mlir-opt 22"


def run(request: api.Request, engine: Engine = "auto", mlir_opt: str | None = None) -> api.Report:
    """`auto` is the builtin engine, and then `mlir_opt` for what that does not support."""
    if engine != "mlir-opt":
        report = api.run(request)
        if report.status != "unsupported" or engine == "builtin":
            return report
        if mlir_opt is None:
            refusal = report.diagnostics[-1]
            refusal.help = (
                f"{refusal.help}. Or: {HOW_TO_DELEGATE}" if refusal.help else HOW_TO_DELEGATE
            )
            return report
    from transformd.service.delegation.delegated import Delegation

    return Delegation(request, mlir_opt).report()
