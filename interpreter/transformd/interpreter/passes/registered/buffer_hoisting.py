"""The buffer-hoisting pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.buffers.hoisting import hoist_to_dominators
from transformd.ir.core import Operation


class BufferHoistingPass(Pass, name="buffer-hoisting", anchor="func.func"):
    """Allocates a buffer that leaves a branch in front of that branch."""

    def run(self, step: Step, op: Operation) -> None:
        hoist_to_dominators(step.rewriter, op)
