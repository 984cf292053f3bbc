"""The loop-invariant-subset-hoisting pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.loops.subsets import hoist_subsets
from transformd.ir.core import Operation
from transformd.ir.interfaces.loop_like import ForLoop


class LoopInvariantSubsetHoisting(Pass, name="loop-invariant-subset-hoisting"):
    """Makes each loop carry the part of a tensor that every iteration reads and writes back."""

    def run(self, step: Step, op: Operation) -> None:
        for loop in op.walk():
            if isinstance(loop, ForLoop):
                hoist_subsets(step.rewriter, loop)
