"""The bufferization-lower-deallocations pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.deallocation.lowering import lower_deallocations
from transformd.ir.core import Operation


class LowerDeallocationsPass(Pass, name="bufferization-lower-deallocations"):
    """Spells `bufferization.dealloc` as comparisons of addresses and `memref.dealloc`."""

    keeps_valid = True

    def run(self, step: Step, op: Operation) -> None:
        lower_deallocations(step.rewriter, op)
