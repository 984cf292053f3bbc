"""The ownership-based-buffer-deallocation pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.deallocation.ownership import insert_deallocations
from transformd.ir.core import Operation


class OwnershipBasedBufferDeallocationPass(Pass, name="ownership-based-buffer-deallocation"):
    """Ends each block with a `bufferization.dealloc` of the buffers that it owns."""

    keeps_valid = True

    private_function_dynamic_ownership: bool = False

    def run(self, step: Step, op: Operation) -> None:
        insert_deallocations(step.rewriter, op, is_dynamic=self.private_function_dynamic_ownership)
