"""Spells `tensor.concat` and `tensor.pad` as insertions into a new tensor."""

from __future__ import annotations

from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.build.casts import replace_by_cast
from transformd.interpreter.build.indices import affine_apply, as_value
from transformd.interpreter.build.layouts import padding_outside
from transformd.interpreter.build.rules import create_folded
from transformd.interpreter.build.shapes import dim, empty_tensor, insert_slice, sizes_of
from transformd.ir.core import DYNAMIC, Value
from transformd.ir.core.affine_expr import Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import arith, linalg, tensor
from transformd.ir.rewrite import Rewriter, RuleTable

OF_CONCAT = RuleTable()
OF_PAD = RuleTable()


@OF_CONCAT.on(tensor.Concat)
def concat_as_insertions(op: tensor.Concat, rewriter: Rewriter) -> bool:
    """concat(x, y) -> insert_slice(y, insert_slice(x, empty))"""
    axis, type = op.dim, op.result.type
    pieces: list[tuple[Value, OpFoldResult, list[OpFoldResult]]] = []
    end: OpFoldResult = 0
    for value in op.inputs:
        sizes = sizes_of(rewriter, value)
        pieces.append((value, end, sizes))
        end = affine_apply(rewriter, Symbol(0) + Symbol(1), [end, sizes[axis]])
    first = pieces[0][2]
    whole: Value = empty_tensor(rewriter, [*first[:axis], end, *first[axis + 1 :]], type.element)
    for piece, start, sizes in pieces:
        offsets = [start if n == axis else 0 for n in range(type.rank)]
        whole = insert_slice(rewriter, piece, whole, offsets, sizes)
    replace_by_cast(rewriter, op, whole)
    return True


@OF_PAD.on(tensor.Pad)
def pad_as_insertion(op: tensor.Pad, rewriter: Rewriter) -> bool:
    """pad(x, v) -> insert_slice(x, fill(v)), or into a generate if v varies"""
    if any(isinstance(amount, int) and amount < 0 for amount in op.low + op.high):
        return False

    def padded_size(axis: int) -> Value:
        size = as_value(rewriter, dim(rewriter, op.source, axis))
        for amount in map(as_mixed, (op.low[axis], op.high[axis])):
            size = create_folded(rewriter, arith.AddI, lhs=size, rhs=as_value(rewriter, amount))
        return size

    type = op.result.type
    sizes = [padded_size(axis) for axis, size in enumerate(type.shape) if size == DYNAMIC]
    empty = rewriter.create(tensor.Empty, dynamic_sizes=sizes, result=type).result
    if op.padding_value:
        filled = rewriter.create(
            linalg.Fill, inputs=[padding_outside(rewriter, op)], outputs=[empty]
        ).results[0]
    else:
        body = rewriter.take_region(op.body)
        filled = rewriter.create(
            tensor.Generate, dynamic_sizes=sizes, body=body, result=type
        ).result
    offsets = [as_mixed(amount) for amount in op.low]
    rewriter.replace(
        op, [insert_slice(rewriter, op.source, filled, offsets, sizes_of(rewriter, op.source))]
    )
    return True
