"""Chooses the engine for a request."""

from __future__ import annotations

from typing import Literal, NamedTuple

from transformd.interpreter import api

Engine = Literal["auto", "builtin", "mlir-opt"]

HOW_TO_DELEGATE = "`--mlir-opt PATH` hands such steps to a real mlir-opt 22"


class Program(NamedTuple):
    """The operator's tool, and their file of its further passes and ops that may run."""

    path: str
    allow_list: str | None = None


Other = Program | str | None
"""The other engine, if there is one. A string is its path."""


def run(request: api.Request, engine: Engine = "auto", mlir_opt: Other = None) -> api.Report:
    """`auto` gives `mlir_opt` only what the builtin engine lacks."""
    if engine == "builtin" or (engine == "auto" and not mlir_opt):
        report = api.run(request)
        if report.status == "unsupported" and engine == "auto":
            refusal = report.diagnostics[-1]
            if "--mlir-opt" not in (refusal.help or "") and _is_for_mlir_opt(refusal.message):
                advice = [refusal.help] if refusal.help else []
                refusal.help = ". Or: ".join([*advice, HOW_TO_DELEGATE])
        return report
    from transformd.interpreter import two_engines
    from transformd.service.delegation.mlir_opt import MlirOpt

    program = Program(mlir_opt) if isinstance(mlir_opt, str) else mlir_opt
    tool = MlirOpt(*program) if program else None
    if engine == "auto" and tool:
        return two_engines.run(request, tool)
    from transformd.service.delegation.delegated import Delegation

    return Delegation(request, tool).report()


def _is_for_mlir_opt(refusal: str) -> bool:
    """Not for a pass that it lacks too, or that the screening would keep from it."""
    from transformd.service.delegation.screening import Allowed

    _, is_pass, rest = refusal.partition("the pass '")
    return not is_pass or rest.partition("'")[0] in Allowed.upstream().passes
