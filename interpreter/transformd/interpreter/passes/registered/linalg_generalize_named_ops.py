"""The linalg-generalize-named-ops pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily
from transformd.interpreter.transforms.generalization import generalize
from transformd.ir.core import Operation
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Rewriter, RuleTable

_RULES = RuleTable()


@_RULES.on(linalg.Structured)
def named_as_generic(op: linalg.Structured, rewriter: Rewriter) -> bool:
    """named(xs) -> generic(xs)"""
    return generalize(rewriter, op) is not op


class LinalgGeneralizeNamedOpsPass(Pass, name="linalg-generalize-named-ops"):
    """Turns each named linalg op into a linalg.generic."""

    def run(self, step: Step, op: Operation) -> None:
        apply_greedily(step.rewriter, op, _RULES)
