"""The scf-forall-to-parallel pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.loops.parallel import forall_to_parallel
from transformd.interpreter.transforms.lowering.foralls import foralls_on_buffers
from transformd.ir.core import Operation


class SCFForallToParallelLoop(Pass, name="scf-forall-to-parallel"):
    """Turns each scf.forall on buffers into an scf.parallel."""

    def run(self, step: Step, op: Operation) -> None:
        for loop in foralls_on_buffers(op):
            forall_to_parallel(step.rewriter, loop)
