"""The lower-vector-multi-reduction pass."""

from __future__ import annotations

from typing import Literal

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily
from transformd.interpreter.transforms.vector_patterns.multi_reductions import BY_STRATEGY
from transformd.ir.core import Operation


class LowerVectorMultiReduction(Pass, name="lower-vector-multi-reduction", anchor="func.func"):
    """Lowers vector.multi_reduction to arithmetic on rows, or to a reduction of each row."""

    lowering_strategy: Literal["inner-parallel", "inner-reduction"] = "inner-parallel"

    def run(self, step: Step, op: Operation) -> None:
        apply_greedily(step.rewriter, op, BY_STRATEGY[self.lowering_strategy.replace("-", "")])
