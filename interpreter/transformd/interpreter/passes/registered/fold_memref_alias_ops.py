"""The fold-memref-alias-ops pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily
from transformd.interpreter.transforms.pattern_sets import memref_aliases
from transformd.ir.core import Operation


class FoldMemRefAliasOpsPass(Pass, name="fold-memref-alias-ops"):
    """Makes loads and stores address a buffer itself, and not a view of it."""

    def run(self, step: Step, op: Operation) -> None:
        apply_greedily(step.rewriter, op, memref_aliases.RULES)
