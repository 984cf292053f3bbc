"""The lower-affine pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import convert
from transformd.interpreter.transforms.lowering.affine_to_scf import RULES
from transformd.ir.core import Operation

_TARGETS = ("arith.", "memref.", "scf.", "vector.")


class LowerAffinePass(Pass, name="lower-affine"):
    """Replaces affine ops by arith, memref, scf and vector ops."""

    keeps_valid = True

    def run(self, step: Step, op: Operation) -> None:
        convert(step.rewriter, op, RULES, lambda each: each.name.startswith(_TARGETS))
