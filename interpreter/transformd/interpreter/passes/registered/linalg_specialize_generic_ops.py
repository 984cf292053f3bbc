"""The linalg-specialize-generic-ops pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily
from transformd.interpreter.transforms.elementwise.unfolding import unfold_input_maps
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.reordering import is_permutable
from transformd.interpreter.transforms.specialization import Named, named_form, specialize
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
    if _mlir_leaves(op, named) or not is_permutable(rewriter, op, named.order):
        return False
    specialize(rewriter, op, named)
    return True


def _mlir_leaves(op: linalg.Generic, named: Named) -> bool:
    """Arithmetic of rank 0, and a product with both of its inputs transposed."""
    if issubclass(named.kind, linalg.Matmul | linalg.BatchMatmul):
        lhs, rhs, _ = (map.positions for map in op.maps)
        return lhs[-2] == rhs[-1] == named.order[-1]
    return not op.iterators and op.payload.first is not op.payload.last


_RULES.on(linalg.Generic)(unfold_input_maps)


class LinalgSpecializeGenericOpsPass(Pass, name="linalg-specialize-generic-ops"):
    """Turns each linalg.generic into the named op that computes the same, if there is one."""

    def run(self, step: Step, op: Operation) -> None:
        apply_greedily(step.rewriter, op, _RULES)
