"""The linalg-specialize-generic-ops pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily
from transformd.interpreter.transforms.elementwise.unfolding import unfold_input_maps
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.reordering import is_permutable
from transformd.interpreter.transforms.specialization import named_form, specialize
from transformd.ir.core import Operation
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Rewriter, RuleTable

_RULES = RuleTable()


@_RULES.on(linalg.Generic)
def generic_as_named(op: linalg.Generic, rewriter: Rewriter) -> bool:
    """generic(xs) -> named(xs)"""
    try:
        named = named_form(op)
    except CannotApply:
        return False
    if not is_permutable(rewriter, op, named.order):
        return False
    specialize(rewriter, op, named)
    return True


_RULES.on(linalg.Generic)(unfold_input_maps)


class LinalgSpecializeGenericOpsPass(Pass, name="linalg-specialize-generic-ops"):
    """Turns each linalg.generic into the named op that computes the same, if there is one."""

    def run(self, step: Step, op: Operation) -> None:
        apply_greedily(step.rewriter, op, _RULES)
