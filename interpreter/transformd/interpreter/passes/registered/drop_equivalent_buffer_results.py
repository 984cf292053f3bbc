"""The drop-equivalent-buffer-results pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.bufferization.equivalent_results import (
    drop_equivalent_results,
)
from transformd.ir.core import Operation


class DropEquivalentBufferResultsPass(
    Pass, name="drop-equivalent-buffer-results", anchor="builtin.module"
):
    """Removes each result of a private function that is always one of its arguments."""

    def run(self, step: Step, op: Operation) -> None:
        drop_equivalent_results(step.rewriter, op)
