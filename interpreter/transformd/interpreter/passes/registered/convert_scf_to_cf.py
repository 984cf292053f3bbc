"""The convert-scf-to-cf pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.lowering.scf_to_cf import lower_to_branches
from transformd.ir.core import Operation


class SCFToControlFlowPass(Pass, name="convert-scf-to-cf"):
    """Replaces loops and branches of scf by blocks and jumps."""

    allow_pattern_rollback: bool = True
    """It changes only how fast mlir-opt is."""

    def run(self, step: Step, op: Operation) -> None:
        lower_to_branches(step.rewriter, op)
