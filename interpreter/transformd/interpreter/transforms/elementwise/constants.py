"""Transposes constants ahead of time."""

from __future__ import annotations

from transformd.ir.core import (
    DenseElementsAttr,
    FloatType,
    IndexType,
    IntegerType,
    RankedTensorType,
    constant_of,
)
from transformd.ir.core.elements import element_bytes
from transformd.ir.dialects import arith, linalg
from transformd.ir.rewrite import Rewriter, RuleTable

RULES = RuleTable()


@RULES.on(linalg.Structured)
def transpose_of_constant(op: linalg.Structured, rewriter: Rewriter) -> bool:
    """An op that only permutes the axes of a constant that has no other use -> a constant"""
    if len(op.operands) != 2 or len(op.results) != 1:
        return False
    source, type = op.operands[0], op.results[0].type
    dense = constant_of(source)
    if not isinstance(dense, DenseElementsAttr) or not source.has_one_use:
        return False
    if not isinstance(type, RankedTensorType) or not type.is_static:
        return False
    if not isinstance(type.element, IntegerType | IndexType | FloatType):
        return False
    body, (read, written) = op.payload, op.maps
    is_move = body.first is body.last and body.terminator.operands == body.arguments[:1]
    if not is_move or not read.is_permutation or not written.is_permutation:
        return False
    if dense.type.count != type.count:  # The verifier lets a loop be empty in one operand only.
        return False
    data = dense.data
    if not dense.is_splat:
        import numpy as np  # Slow to load, and few jobs get here.

        elements = np.frombuffer(data, f"V{element_bytes(type.element)}").reshape(dense.type.shape)
        data = elements.transpose([read.positions.index(n) for n in written.positions]).tobytes()
    rewriter.replace_with(op, arith.Constant, value=DenseElementsAttr(type, data), result=type)
    return True
