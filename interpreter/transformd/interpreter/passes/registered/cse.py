"""The cse pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.ir.core import Operation
from transformd.ir.rewrite.cse import eliminate_common_subexpressions


class CSE(Pass, name="cse"):
    """Replaces each op by an equal one that dominates it."""

    is_cleanup = True
    keeps_valid = True

    def run(self, step: Step, op: Operation) -> None:
        eliminate_common_subexpressions(step.rewriter, op)
