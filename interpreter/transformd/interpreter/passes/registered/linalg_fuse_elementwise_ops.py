"""The linalg-fuse-elementwise-ops pass."""

from __future__ import annotations

from transformd.interpreter.canonical.linalg.casts import erase_on_empty_buffer, share_static_sizes
from transformd.interpreter.canonical.linalg.copies import erase_identity
from transformd.interpreter.canonical.linalg.relayout import absorb_operand_casts
from transformd.interpreter.canonical.tensor.of_linalg import cast_into_init, reshape_of_fill
from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily, canonical_patterns
from transformd.interpreter.transforms.elementwise import constants, operands, reshapes
from transformd.interpreter.transforms.elementwise.fusion import Fuser
from transformd.ir.core import Operation
from transformd.ir.dialects import affine, linalg, tensor
from transformd.ir.rewrite import RuleTable

_CLEANUP = canonical_patterns(
    affine.Apply, tensor.ExpandShape, tensor.CollapseShape, but=[reshape_of_fill]
)
_CLEANUP.on(linalg.Generic)(erase_identity)
_CLEANUP.on(linalg.Structured)(erase_on_empty_buffer)
_CLEANUP.on(linalg.Structured)(share_static_sizes)
_CLEANUP.on(linalg.Relayout)(absorb_operand_casts)
_CLEANUP.on(tensor.Cast)(cast_into_init)


class LinalgElementwiseOpFusionPass(Pass, name="linalg-fuse-elementwise-ops"):
    """Fuses each elementwise linalg.generic into its one user, through reshapes."""

    keeps_valid = True

    def run(self, step: Step, op: Operation) -> None:
        fusion = RuleTable()
        fusion.on(linalg.Generic)(Fuser())
        rules = RuleTable(fusion, operands.RULES, reshapes.RULES, _CLEANUP, constants.RULES)
        apply_greedily(step.rewriter, op, rules, top_down=True)
