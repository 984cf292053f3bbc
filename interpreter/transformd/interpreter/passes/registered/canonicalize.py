"""The canonicalize pass."""

from __future__ import annotations

from typing import Literal

from transformd.interpreter.build.rules import folder, patterns
from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.block_merging import simplify_and_merge
from transformd.ir.core import Operation
from transformd.ir.rewrite import GreedyDriver, Rewriter
from transformd.ir.rewrite.dce import simplify_control_flow

_UNLIMITED = 1000
_REGION_SIMPLIFIERS = {
    "disabled": None,
    "normal": simplify_control_flow,
    "aggressive": simplify_and_merge,
}


class Canonicalizer(Pass, name="canonicalize"):
    """Applies every fold and canonicalization pattern until none applies."""

    is_cleanup = True
    keeps_valid = True

    top_down: bool = True
    max_iterations: int = 10
    max_num_rewrites: int = -1
    region_simplify: Literal["disabled", "normal", "aggressive"] = "normal"
    test_convergence: bool = False

    def run(self, step: Step, op: Operation) -> None:
        if not self.rewrite(step.rewriter, op) and self.test_convergence:
            raise op.bare_error("canonicalization did not converge")

    def rewrite(self, rewriter: Rewriter, op: Operation) -> bool:
        """Returns whether it converged."""
        return GreedyDriver(
            rewriter,
            folder,
            patterns,
            top_down=self.top_down,
            max_iterations=_UNLIMITED if self.max_iterations < 0 else self.max_iterations,
            max_rewrites=None if self.max_num_rewrites < 0 else self.max_num_rewrites,
            simplify_region=_REGION_SIMPLIFIERS[self.region_simplify],
        ).run(op)
