"""Tells the user of the allocations and copies that a step added."""

from __future__ import annotations

from collections.abc import Mapping

from transformd.interpreter.engine import Step
from transformd.interpreter.transforms.bufferization.explanations import explain, remarks
from transformd.interpreter.transforms.bufferization.interface import touches_tensors
from transformd.interpreter.transforms.bufferization.reasons import Reason
from transformd.ir.core import Operation
from transformd.ir.core.traits import SymbolTable

EXPLAIN = "transformd.explain"
"""The attribute with which a transform op asks for the remarks."""


def report_buffers(
    step: Step, reasons: Mapping[Operation, Reason], *, as_remarks: bool = False
) -> None:
    step.interpreter.log.has_bufferized = True
    as_remarks = as_remarks or EXPLAIN in step.op.attributes
    if step.interpreter.observers:
        step.buffers = [*step.buffers, *(explain(op, reason) for op, reason in reasons.items())]
    for remark in remarks(reasons) if as_remarks else ():
        step.emit(remark)


def hint_nested_modules(step: Step, module: Operation) -> None:
    """Across function boundaries, mlir-opt passes over the modules in a module without a word."""
    for op in module.regions[0].entry:
        if SymbolTable in op.traits and any(map(touches_tensors, op.walk())):
            step.interpreter.log.hint(
                "not-bufferized",
                "the tensors of this nested module were left as they are",
                op.location,
                "bufferize that module itself, as in `builtin.module(one-shot-bufferize{...})`",
            )
