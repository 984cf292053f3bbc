"""The sizes of each tensor op's result, in terms of its operands."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from operator import add, mul

from transformd.interpreter.build.indices import (
    affine_apply,
    as_value,
    composed_apply,
    index_constant,
)
from transformd.interpreter.build.shapes import dim_value, shape_rules, shaped_type, sizes_of
from transformd.ir.core import DYNAMIC, Value, affine_expr
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import tensor
from transformd.ir.rewrite import Rewriter

Sizes = list[Sequence[OpFoldResult]]


@shape_rules.on(tensor.Sized)
def given_sizes(op: tensor.Sized, rewriter: Rewriter) -> Sizes:
    return [op.sizes]


@shape_rules.on(tensor.ExtractSlice)
def slice_sizes(op: tensor.ExtractSlice, rewriter: Rewriter) -> Sizes:
    return [op.part_sizes]


@shape_rules.on(tensor.InsertSlice)
def destination_sizes(op: tensor.InsertSlice, rewriter: Rewriter) -> Sizes:
    return [sizes_of(rewriter, op.dest)]


@shape_rules.on(tensor.Pad)
def padded_sizes(op: tensor.Pad, rewriter: Rewriter) -> Sizes:
    def padded(axis: int) -> OpFoldResult:
        return _sum(rewriter, [dim_value(rewriter, op.source, axis), op.low[axis], op.high[axis]])

    return _where_dynamic(op.result, padded)


@shape_rules.on(tensor.Concat)
def joined_sizes(op: tensor.Concat, rewriter: Rewriter) -> Sizes:
    known = op.joined_shape(op.dim, [value.type for value in op.inputs])

    def joined(axis: int) -> OpFoldResult:
        if axis == op.dim:
            return as_value(
                rewriter, _sum(rewriter, [dim_value(rewriter, value, axis) for value in op.inputs])
            )
        if known[axis] != DYNAMIC:
            return index_constant(rewriter, known[axis])
        return rewriter.create(
            tensor.Dim, source=op.inputs[0], index=index_constant(rewriter, axis)
        ).result

    sizes: list[OpFoldResult] = list(op.result.type.shape)
    for axis in sorted(range(len(sizes)), key=lambda axis: axis == op.dim):
        if sizes[axis] == DYNAMIC:
            sizes[axis] = joined(axis)
    return [sizes]


@shape_rules.on(tensor.CollapseShape)
def collapsed_sizes(op: tensor.CollapseShape, rewriter: Rewriter) -> Sizes:
    def merged(axis: int) -> OpFoldResult:
        sizes = [dim_value(rewriter, op.src, member) for member in op.reassociation[axis]]
        factors = map(affine_expr.Symbol, range(1, len(sizes)))
        return composed_apply(rewriter, reduce(mul, factors, affine_expr.Symbol(0)), sizes)

    return _where_dynamic(op.result, merged)


def _where_dynamic(result: Value, compute: Callable[[int], OpFoldResult]) -> Sizes:
    shape = shaped_type(result).shape
    return [[compute(axis) if size == DYNAMIC else size for axis, size in enumerate(shape)]]


def _sum(rewriter: Rewriter, terms: Sequence[OpFoldResult]) -> OpFoldResult:
    return affine_apply(rewriter, reduce(add, map(affine_expr.Dim, range(len(terms)))), terms)
