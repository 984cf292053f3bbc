"""The lower-vector-mask pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily, canonical_patterns
from transformd.interpreter.transforms.vector_patterns.masks import INTO_ACCESSES
from transformd.ir.core import Operation
from transformd.ir.dialects import vector
from transformd.ir.rewrite import RuleTable

_RULES = RuleTable(INTO_ACCESSES, canonical_patterns(vector.Mask))


class LowerVectorMaskPass(Pass, name="lower-vector-mask", anchor="func.func"):
    """Gives the mask of a vector.mask to the transfer or gather inside it."""

    def run(self, step: Step, op: Operation) -> None:
        apply_greedily(step.rewriter, op, _RULES)
