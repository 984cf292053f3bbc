"""The affine-expand-index-ops pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily
from transformd.interpreter.transforms.lowering.affine_indices import RULES
from transformd.ir.core import Operation


class AffineExpandIndexOps(Pass, name="affine-expand-index-ops"):
    """Spells affine.linearize_index and affine.delinearize_index in arith ops."""

    def run(self, step: Step, op: Operation) -> None:
        apply_greedily(step.rewriter, op, RULES)
