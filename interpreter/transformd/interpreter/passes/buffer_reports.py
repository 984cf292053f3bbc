"""Tells the user of the allocations and copies that a step added."""

from __future__ import annotations

from collections.abc import Mapping

from transformd.interpreter.engine import Step
from transformd.interpreter.transforms.bufferization.explanations import explain
from transformd.interpreter.transforms.bufferization.reasons import Reason
from transformd.ir.core import Operation

EXPLAIN = "transformd.explain"
"""The attribute with which a transform op asks for the remarks."""


def report_buffers(
    step: Step, reasons: Mapping[Operation, Reason], *, as_remarks: bool = False
) -> None:
    if as_remarks or EXPLAIN in step.op.attributes:
        for added, reason in reasons.items():
            step.emit(explain(added, reason).as_remark())
