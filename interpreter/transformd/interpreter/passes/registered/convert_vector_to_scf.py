"""The convert-vector-to-scf pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily
from transformd.interpreter.transforms.vector_patterns import (
    scalable_columns,
    transfer_loops,
    transfer_permutations,
)
from transformd.ir.core import Operation
from transformd.ir.rewrite import RuleTable


class ConvertVectorToSCF(Pass, name="convert-vector-to-scf"):
    """Lowers vector transfers to loops over transfers of a lower rank."""

    full_unroll: bool = False
    target_rank: int = 1
    lower_tensors: bool = False
    lower_scalable: bool = False

    def run(self, step: Step, op: Operation) -> None:
        apply_greedily(step.rewriter, op, transfer_permutations.RULES)
        rules = transfer_loops.rules(
            self.target_rank, full_unroll=self.full_unroll, on_tensors=self.lower_tensors
        )
        if self.lower_scalable:
            rules = RuleTable(rules, scalable_columns.RULES)
        apply_greedily(step.rewriter, op, rules)
