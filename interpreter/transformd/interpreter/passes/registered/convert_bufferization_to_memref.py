"""The convert-bufferization-to-memref pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.deallocation.copies import lower_clone
from transformd.interpreter.transforms.deallocation.lowering import (
    lower_deallocations,
    not_legalized,
)
from transformd.ir.core import Operation
from transformd.ir.dialects import bufferization


class ConvertBufferizationToMemRefPass(Pass, name="convert-bufferization-to-memref"):
    """Spells `bufferization.clone` and `bufferization.dealloc` in the memref dialect."""

    def run(self, step: Step, op: Operation) -> None:
        lower_deallocations(step.rewriter, op)
        for each in op.walk():
            if isinstance(each, bufferization.Clone):
                lower_clone(step.rewriter, each)
            elif each.dialect == "bufferization":
                raise not_legalized(each)
