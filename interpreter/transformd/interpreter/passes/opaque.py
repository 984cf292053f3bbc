"""Tells the user where a pass stopped at an op of MLIR's that is not built in."""

from __future__ import annotations

from collections.abc import Iterable

from transformd.interpreter.engine import Step
from transformd.ir.core import Operation, UnknownOp
from transformd.ir.text.other_tools import UPSTREAM_DIALECTS


def hint_opaque_ops(step: Step, ops: Iterable[Operation | None], consequence: str) -> None:
    """mlir-opt knows no more of the other unknown ops than we do, so those get no hint."""
    names = {op.name for op in ops if isinstance(op, UnknownOp) and op.dialect in UPSTREAM_DIALECTS}
    if names:
        step.hint(
            "opaque-op",
            f"{consequence}, since nothing is known here of {', '.join(map(repr, sorted(names)))}",
            "with `--mlir-opt`, this pass runs there",
        )
