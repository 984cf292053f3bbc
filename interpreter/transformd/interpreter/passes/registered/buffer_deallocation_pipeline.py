"""The buffer-deallocation-pipeline pipeline.

Its first canonicalization settles the payload, so the clean-ups up to the last look only at what
deallocation has changed.
"""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.rules import patterns
from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass, Pipeline
from transformd.interpreter.passes.registered.buffer_deallocation_simplification import (
    BufferDeallocationSimplificationPass,
)
from transformd.interpreter.passes.registered.bufferization_lower_deallocations import (
    LowerDeallocationsPass,
)
from transformd.interpreter.passes.registered.canonicalize import Canonicalizer
from transformd.interpreter.passes.registered.ownership_based_buffer_deallocation import (
    OwnershipBasedBufferDeallocationPass,
)
from transformd.interpreter.transforms.deallocation.cleanup import tidy_deallocations
from transformd.interpreter.transforms.deallocation.lowering import lower_deallocations
from transformd.interpreter.transforms.deallocation.simplification import simplification_rules
from transformd.ir.core import Operation


class _CanonicalizeOwnership(Canonicalizer):
    def run(self, step: Step, op: Operation) -> None:
        tidy_deallocations(step.rewriter, op, patterns, top_down=True)


class _Simplify(BufferDeallocationSimplificationPass):
    def run(self, step: Step, op: Operation) -> None:
        tidy_deallocations(step.rewriter, op, simplification_rules(step.rewriter), top_down=False)


class _Lower(LowerDeallocationsPass):
    """The ownership pass lists a buffer's owner ahead of those that borrow it."""

    def run(self, step: Step, op: Operation) -> None:
        lower_deallocations(step.rewriter, op, owners_lead=True)


class _CanonicalizeAll(Canonicalizer):
    def run(self, step: Step, op: Operation) -> None:
        tidy_deallocations(step.rewriter, op, patterns, top_down=True, sweeps=1)
        super().run(step, op)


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
            _CanonicalizeOwnership(),
            _Simplify(),
            _Lower(),
            "cse",
            _CanonicalizeAll(),
        ]
