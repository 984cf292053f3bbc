"""The optimize-allocation-liveness pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.deallocation.early_frees import free_early
from transformd.ir.core import Operation


class OptimizeAllocationLivenessPass(Pass, name="optimize-allocation-liveness", anchor="func.func"):
    """Frees each buffer right after its last use."""

    def run(self, step: Step, op: Operation) -> None:
        free_early(step.rewriter, op)
