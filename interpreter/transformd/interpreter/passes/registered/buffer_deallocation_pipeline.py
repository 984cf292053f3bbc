"""The buffer-deallocation-pipeline pipeline."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass, Pipeline
from transformd.interpreter.passes.registered.bufferization_lower_deallocations import (
    LowerDeallocationsPass,
)
from transformd.interpreter.passes.registered.ownership_based_buffer_deallocation import (
    OwnershipBasedBufferDeallocationPass,
)
from transformd.interpreter.transforms.deallocation.lowering import lower_deallocations
from transformd.ir.core import Operation


class _LowerOwnDeallocations(LowerDeallocationsPass):
    """The ownership pass lists a buffer's owner ahead of those that borrow it."""

    def run(self, step: Step, op: Operation) -> None:
        lower_deallocations(step.rewriter, op, owners_lead=True)


class BufferDeallocationPipeline(Pipeline, name="buffer-deallocation-pipeline"):
    """Frees every buffer on the heap, with `memref.dealloc`."""

    private_function_dynamic_ownership: bool = False

    def passes(self) -> Sequence[Pass | str]:
        return [
            "expand-realloc{emit-deallocs=false}",
            "canonicalize",
            OwnershipBasedBufferDeallocationPass(
                private_function_dynamic_ownership=self.private_function_dynamic_ownership
            ),
            "canonicalize",
            "buffer-deallocation-simplification",
            _LowerOwnDeallocations(),
            "cse",
            "canonicalize",
        ]
