"""The empty-tensor-to-alloc-tensor pass."""

from __future__ import annotations

from transformd.interpreter.build.rules import folder
from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.bufferization.empty_tensors import to_alloc_tensor
from transformd.ir.core import Operation
from transformd.ir.dialects import tensor
from transformd.ir.rewrite import GreedyDriver, Rewriter, RuleTable

_patterns = RuleTable()


@_patterns.on(tensor.Empty)
def _allocate(op: tensor.Empty, rewriter: Rewriter) -> bool:
    """empty(sizes) -> alloc_tensor(sizes)"""
    to_alloc_tensor(op, rewriter)
    return True


class EmptyTensorToAllocTensorPass(Pass, name="empty-tensor-to-alloc-tensor"):
    """Turns each `tensor.empty` into a `bufferization.alloc_tensor`."""

    def run(self, step: Step, op: Operation) -> None:
        GreedyDriver(step.rewriter, folder, _patterns).run(op)
