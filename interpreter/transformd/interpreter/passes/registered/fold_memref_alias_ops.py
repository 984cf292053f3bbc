"""The fold-memref-alias-ops pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.passes.opaque import hint_opaque_ops
from transformd.interpreter.transforms.drivers import apply_greedily
from transformd.interpreter.transforms.pattern_sets import memref_aliases
from transformd.ir.core import Operation
from transformd.ir.dialects import memref


class FoldMemRefAliasOpsPass(Pass, name="fold-memref-alias-ops"):
    """Makes loads and stores address a buffer itself, and not a view of it."""

    is_cleanup = True

    def run(self, step: Step, op: Operation) -> None:
        apply_greedily(step.rewriter, op, memref_aliases.RULES)
        views = [each for each in op.walk() if isinstance(each, memref.SubView)]
        users = [user for view in views for user in view.result.uses]
        hint_opaque_ops(step, users, "some subviews are not folded")
