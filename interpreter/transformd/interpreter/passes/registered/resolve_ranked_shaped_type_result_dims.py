"""The resolve-ranked-shaped-type-result-dims pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.passes.opaque import hint_opaque_ops
from transformd.interpreter.transforms.drivers import apply_greedily
from transformd.interpreter.transforms.pattern_sets import result_dims
from transformd.ir.core import Operation
from transformd.ir.dialects.shaped import DimLike


class ResolveRankedShapeTypeResultDimsPass(Pass, name="resolve-ranked-shaped-type-result-dims"):
    """Computes each size of a result from the operands of its op."""

    is_cleanup = True

    error_on_pattern_iteration_limit: bool = True

    def run(self, step: Step, op: Operation) -> None:
        has_converged = apply_greedily(step.rewriter, op, result_dims.RULES)
        if not has_converged and self.error_on_pattern_iteration_limit:
            raise op.error("dim operation resolution hit pattern iteration limit")
        makers = [each.source.op for each in op.walk() if isinstance(each, DimLike)]
        hint_opaque_ops(step, makers, "some sizes are not resolved")
