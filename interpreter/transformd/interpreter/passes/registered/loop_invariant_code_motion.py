"""The loop-invariant-code-motion pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.licm import hoist_all_loop_invariants
from transformd.ir.core import Operation


class LoopInvariantCodeMotion(Pass, name="loop-invariant-code-motion"):
    """Moves out of each loop the ops that compute the same in every iteration."""

    is_cleanup = True

    def run(self, step: Step, op: Operation) -> None:
        hoist_all_loop_invariants(step.rewriter, op)
