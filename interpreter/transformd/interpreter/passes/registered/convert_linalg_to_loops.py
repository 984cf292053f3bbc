"""The convert-linalg-to-loops pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.lowering.linalg_to_loops import lower_linalg
from transformd.ir.core import Operation


class ConvertLinalgToLoopsPass(Pass, name="convert-linalg-to-loops"):
    """Writes out each linalg op on buffers as scf.for loops."""

    keeps_valid = True

    def run(self, step: Step, op: Operation) -> None:
        lower_linalg(step.rewriter, op, "for")
