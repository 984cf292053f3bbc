"""The linalg-block-pack-matmul pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.transforms.drivers import apply_greedily
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.packing.blocks import (
    Transposes,
    blocks_are_full,
    is_matrix_product,
    pack_in_blocks,
)
from transformd.ir.core import Operation
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Rewriter, RuleTable


class LinalgBlockPackMatmul(Pass, name="linalg-block-pack-matmul"):
    """Packs the operands of each matrix product in blocks, and unpacks the result."""

    block_factors: tuple[int, ...] = ()
    allow_padding: bool = True
    mnk_padded_multiples: tuple[int, ...] = ()
    mnk_order: tuple[int, ...] = ()
    lhs_transpose_outer_blocks: bool = False
    lhs_transpose_inner_blocks: bool = False
    rhs_transpose_outer_blocks: bool = True
    rhs_transpose_inner_blocks: bool = True

    def __post_init__(self) -> None:
        if len(self.block_factors) not in (0, 3) or min(self.block_factors, default=1) < 1:
            raise ValueError("block-factors takes three positive sizes, for m, n and k")
        multiples = self.mnk_padded_multiples
        if len(multiples) not in (0, 3) or min(multiples, default=0) < 0:
            raise ValueError("mnk-padded-multiples takes three sizes, for m, n and k")
        if sorted(self.mnk_order) not in ([], [0, 1, 2]):
            raise ValueError("mnk-order takes a permutation of 0,1,2")

    def run(self, step: Step, op: Operation) -> None:
        if not self.block_factors:
            step.hint("no-block-factors", "no product is packed", "give `block-factors=M,N,K`")
        rules = RuleTable()
        rules.on(linalg.Structured)(self._pack)
        apply_greedily(step.rewriter, op, rules)

    def _pack(self, op: linalg.Structured, rewriter: Rewriter) -> bool:
        sizes = self.block_factors
        if not sizes or not op.results or not is_matrix_product(op):
            return False
        if not self.allow_padding and not blocks_are_full(op, sizes):
            return False
        transposes = (
            Transposes(self.lhs_transpose_outer_blocks, self.lhs_transpose_inner_blocks),
            Transposes(self.rhs_transpose_outer_blocks, self.rhs_transpose_inner_blocks),
        )
        multiples, places = self.mnk_padded_multiples or (0, 0, 0), self.mnk_order or (0, 1, 2)
        try:
            return pack_in_blocks(rewriter, op, sizes, multiples, places, transposes)
        except CannotApply as reason:
            raise op.error("cannot be packed in blocks", str(reason)) from None
