"""The promote-buffers-to-stack pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.buffers.stack import promote_to_stack
from transformd.ir.core import Operation


class PromoteBuffersToStackPass(Pass, name="promote-buffers-to-stack", anchor="func.func"):
    """Puts small buffers that nothing frees on the stack."""

    max_alloc_size_in_bytes: int = 1024
    max_rank_of_allocated_memref: int = 1

    def run(self, step: Step, op: Operation) -> None:
        promote_to_stack(
            step.rewriter, op, self.max_alloc_size_in_bytes, self.max_rank_of_allocated_memref
        )
