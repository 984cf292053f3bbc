"""The buffer-deallocation-simplification pass."""

from __future__ import annotations

from transformd.interpreter.build.rules import folder
from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.deallocation.simplification import simplification_rules
from transformd.ir.core import Operation
from transformd.ir.rewrite import GreedyDriver


class BufferDeallocationSimplificationPass(Pass, name="buffer-deallocation-simplification"):
    """Drops the comparisons of addresses whose outcome is known from each deallocation."""

    keeps_valid = True

    def run(self, step: Step, op: Operation) -> None:
        GreedyDriver(step.rewriter, folder, simplification_rules(step.rewriter)).run(op)
