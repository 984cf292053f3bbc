"""The expand-realloc pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.deallocation.copies import expand_realloc
from transformd.ir.core import Operation
from transformd.ir.dialects import memref


class ExpandReallocPass(Pass, name="expand-realloc"):
    """Spells `memref.realloc` as an allocation and a copy, made only if the buffer grows."""

    emit_deallocs: bool = True

    def run(self, step: Step, op: Operation) -> None:
        for each in op.walk():
            if isinstance(each, memref.Realloc):
                expand_realloc(step.rewriter, each, frees=self.emit_deallocs)
