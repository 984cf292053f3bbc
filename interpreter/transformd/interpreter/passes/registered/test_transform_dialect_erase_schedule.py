"""The test-transform-dialect-erase-schedule pass, with which LLVM's tests drop their script."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.ir.core import Operation


class TestTransformDialectEraseSchedulePass(
    Pass, name="test-transform-dialect-erase-schedule", anchor="builtin.module"
):
    """Erases the transform ops. The modules that held them stay."""

    def run(self, step: Step, op: Operation) -> None:
        for each in op.walk_preorder():
            if each.dialect == "transform" and each.block:
                step.rewriter.erase(each)
