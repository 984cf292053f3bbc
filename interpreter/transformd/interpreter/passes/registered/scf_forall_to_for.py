"""The scf-forall-to-for pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.loops.parallel import to_nested_fors
from transformd.interpreter.transforms.lowering.foralls import foralls_on_buffers
from transformd.ir.core import Operation


class SCFForallToForLoop(Pass, name="scf-forall-to-for"):
    """Turns each scf.forall on buffers into a nest of scf.for loops."""

    def run(self, step: Step, op: Operation) -> None:
        for loop in foralls_on_buffers(op):
            to_nested_fors(step.rewriter, loop)
