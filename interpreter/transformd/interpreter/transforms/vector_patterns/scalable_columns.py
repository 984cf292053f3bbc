"""Writes the transpose of a few scalable rows a column at a time: no register can hold it whole."""

from __future__ import annotations

from transformd.interpreter.analysis.bounds import provably_le
from transformd.interpreter.build.arithmetic import binary
from transformd.interpreter.build.indices import affine_apply, as_value, index_constant
from transformd.interpreter.transforms.vector_patterns.emit import extract, transfer_like
from transformd.ir.core import I1, AffineMap, Value
from transformd.ir.core.affine_expr import Dim
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import arith, scf, vector
from transformd.ir.dialects.vector import extents_of, vector_of
from transformd.ir.rewrite import Point, Rewriter, RuleTable

RULES = RuleTable()


def _scaled(rewriter: Rewriter, count: int) -> Value:
    scale = rewriter.create(vector.VScale).result
    return binary(rewriter, arith.MulI, scale, index_constant(rewriter, count))


@RULES.on(vector.TransferWrite)
def write_by_columns(op: vector.TransferWrite, rewriter: Rewriter) -> bool:
    """transfer_write(transpose(v)) -> for each j: transfer_write(column j of v)"""
    transposition, type = op.value.defined_by(vector.Transpose), op.vector_type
    if transposition is None or tuple(type.scalable) != (True, False) or op.on_tensor:
        return False
    if op.is_masked or not op.permutation_map.is_identity or not op.is_in_bounds:
        return False
    maker, (height, width) = op.mask and op.mask.op, type.shape
    if tuple(transposition.permutation) != (1, 0):
        return False
    count: Value | None = None
    kept: OpFoldResult | None = None
    if isinstance(maker, vector.ConstantMask):
        count, kept = _scaled(rewriter, maker.sizes[0]), maker.sizes[1]
    elif isinstance(maker, vector.CreateMask):
        count, kept = maker.sizes
    elif op.mask:
        return False
    rows = [extract(rewriter, transposition.source, number) for number in range(width)]
    lower = index_constant(rewriter, 0)
    if count is None:
        count = _scaled(rewriter, height)
    elif isinstance(maker, vector.CreateMask) and not provably_le(count, height):
        count = binary(rewriter, arith.MinSI, count, _scaled(rewriter, height))
    step, line = index_constant(rewriter, 1), vector_of(extents_of(type)[1:], type.element)
    mask = None
    if kept is not None:
        sizes = [as_value(rewriter, kept)]
        mask = rewriter.create(vector.CreateMask, sizes=sizes, result=line.with_element(I1)).result
    loop = rewriter.insert(scf.For.empty(op.location, lower, count, step))
    with rewriter.at(Point.end(loop.body.entry)):
        at = loop.induction_variable
        start = as_value(rewriter, affine_apply(rewriter, Dim(0) + Dim(1), [op.indices[0], at]))
        elements = [extract(rewriter, row, at) for row in rows]
        transfer_like(
            rewriter,
            op,
            value=rewriter.create(vector.FromElements, elements=elements, result=line).result,
            indices=[start, op.indices[1]],
            mask=mask,
            permutation_map=AffineMap.selecting(2, [1]),
            in_bounds=[True],
        )
        rewriter.create(scf.Yield)
    rewriter.erase(op)
    return True
