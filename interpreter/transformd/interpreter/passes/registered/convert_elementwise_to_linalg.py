"""The convert-elementwise-to-linalg pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import convert
from transformd.interpreter.transforms.lowering.elementwise_to_linalg import (
    RULES,
    maps_over_tensors,
)
from transformd.ir.core import Operation


class ConvertElementwiseToLinalgPass(Pass, name="convert-elementwise-to-linalg"):
    """Turns each arith or math op on tensors into a linalg.generic."""

    def run(self, step: Step, op: Operation) -> None:
        convert(step.rewriter, op, RULES, lambda each: not maps_over_tensors(each))
