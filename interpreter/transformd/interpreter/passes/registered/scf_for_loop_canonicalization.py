"""The scf-for-loop-canonicalization pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily
from transformd.interpreter.transforms.loops import simplification
from transformd.ir.core import Operation


class SCFForLoopCanonicalization(Pass, name="scf-for-loop-canonicalization"):
    """Simplifies affine.min, affine.max and dim ops by what the loops around them imply."""

    def run(self, step: Step, op: Operation) -> None:
        apply_greedily(step.rewriter, op, simplification.RULES)
