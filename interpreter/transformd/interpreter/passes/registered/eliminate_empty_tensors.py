"""The eliminate-empty-tensors pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.bufferization.empty_tensors import (
    eliminate_before_insertions,
)
from transformd.ir.core import Operation


class EmptyTensorEliminationPass(Pass, name="eliminate-empty-tensors"):
    """Computes a tensor that starts empty, and is then inserted, in the place that it goes to."""

    def run(self, step: Step, op: Operation) -> None:
        eliminate_before_insertions(step.rewriter, op)
