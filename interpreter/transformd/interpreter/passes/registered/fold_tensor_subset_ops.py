"""The fold-tensor-subset-ops pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily
from transformd.interpreter.transforms.pattern_sets import subsets
from transformd.ir.core import Operation


class FoldTensorSubsetOpsPass(Pass, name="fold-tensor-subset-ops"):
    """Merges tensor slices into vector transfers, and insertions into insertions."""

    def run(self, step: Step, op: Operation) -> None:
        apply_greedily(step.rewriter, op, subsets.SUBSET_OPS)
