"""How a crash is worded. Its status is `failed`, but it is never a failure that a test expects."""

from __future__ import annotations

from transformd.interpreter import api

MLIR_OPT_CRASHED = "mlir-opt crashed on this input"
WORKER_DIED = "the worker died while it ran this job"
INTERNAL_ERROR = "internal error"
SYSTEM_FAULT = "the server could not get a temporary file or a process for this job"


def has_crashed(report: api.Report) -> bool:
    wordings = MLIR_OPT_CRASHED, WORKER_DIED, INTERNAL_ERROR, SYSTEM_FAULT
    return report.status == "failed" and any(
        each.message.startswith(wordings) for each in report.diagnostics
    )
