"""Folds."""

from transformd.ir.core import Value
from transformd.plugin import Rewriter, folds
from transformd_scan.ops import CumSum


@folds.on(CumSum)
def sum_of_one(op: CumSum, rewriter: Rewriter) -> Value | None:
    """cumsum(x) -> x, along a dimension of size 1"""
    return op.input if op.input.type.shape[op.dimension] == 1 else None
