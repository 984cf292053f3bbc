"""The buffer-loop-hoisting pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.buffers.hoisting import hoist_out_of_loops
from transformd.ir.core import Operation


class BufferLoopHoistingPass(Pass, name="buffer-loop-hoisting", anchor="func.func"):
    """Moves allocations out of the loops that do not carry them."""

    def run(self, step: Step, op: Operation) -> None:
        hoist_out_of_loops(step.rewriter, op)
