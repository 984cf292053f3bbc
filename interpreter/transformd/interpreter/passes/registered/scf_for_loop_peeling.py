"""The scf-for-loop-peeling pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.loops.peeling import peel_first, peel_last
from transformd.ir.core import UNIT, Operation
from transformd.ir.dialects import scf
from transformd.ir.rewrite import Rewriter, RuleTable

# Attributes, since the copy of a loop must have the marks of the loops inside it.
_PEELED, _PARTIAL = "transformd.peeled", "transformd.partial_iteration"


class SCFForLoopPeeling(Pass, name="scf-for-loop-peeling"):
    """Gives the last iteration of each scf.for a loop of its own if it is partial, or the first."""

    peel_front: bool = False
    skip_partial: bool = True

    def run(self, step: Step, op: Operation) -> None:
        rules = RuleTable()
        rules.on(scf.For)(self._peel)
        apply_greedily(step.rewriter, op, rules)
        for loop in op.walk():
            for mark in _PEELED, _PARTIAL:
                if mark in loop.attributes:
                    step.rewriter.set_attribute(loop, mark, None)

    def _peel(self, loop: scf.For, rewriter: Rewriter) -> bool:
        if _PEELED in loop.attributes or loop.is_unsigned:
            return False
        is_in_partial = any(_PARTIAL in outer.attributes for outer in loop.ancestors())
        if self.skip_partial and is_in_partial and not self.peel_front:
            return False
        try:
            part = (peel_first if self.peel_front else peel_last)(rewriter, loop)
        except CannotApply:
            return False
        for each, mark in (part, _PEELED), (part, _PARTIAL), (loop, _PEELED):
            rewriter.set_attribute(each, mark, UNIT)
        return True
