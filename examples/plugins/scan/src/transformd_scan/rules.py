"""Folds, and the sizes of results."""

from transformd.ir.core import Value
from transformd.plugin import Rewriter, folds
from transformd.plugin.models import shape_rules, sizes_of
from transformd_scan.ops import CumSum


@folds.on(CumSum)
def sum_of_one(op: CumSum, rewriter: Rewriter) -> Value | None:
    """cumsum(x) -> x, along a dimension of size 1"""
    return op.input if op.input.type.shape[op.dimension] == 1 else None


@shape_rules.on(CumSum)
def sizes_of_input(op: CumSum, rewriter: Rewriter) -> list[list[int | Value]]:
    return [sizes_of(rewriter, op.input)]
