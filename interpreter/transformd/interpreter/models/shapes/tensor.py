"""The sizes of each tensor op's results, in terms of its operands."""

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
from transformd.interpreter.build.result_shapes import ResultShapes, Shapes
from transformd.interpreter.build.shapes import dim_value, shaped_type, sizes_of
from transformd.ir.core import DYNAMIC, Value, affine_expr
from transformd.ir.define import OpFoldResult
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import tensor
from transformd.ir.rewrite import Rewriter


@model_for(tensor.Sized)
class SizedShapes(ResultShapes):
    op: tensor.Sized

    def reify(self, rewriter: Rewriter) -> Shapes:
        return [self.op.sizes]


@model_for(tensor.ExtractSlice)
class ExtractSliceShapes(ResultShapes):
    op: tensor.ExtractSlice

    def reify(self, rewriter: Rewriter) -> Shapes:
        return [self.op.part_sizes]


@model_for(tensor.InsertSlice)
class InsertSliceShapes(ResultShapes):
    op: tensor.InsertSlice

    def reify(self, rewriter: Rewriter) -> Shapes:
        return [sizes_of(rewriter, self.op.dest)]


@model_for(tensor.Pad)
class PadShapes(ResultShapes):
    op: tensor.Pad

    def reify(self, rewriter: Rewriter) -> Shapes:
        op = self.op

        def padded(axis: int) -> OpFoldResult:
            return _sum(
                rewriter, [dim_value(rewriter, op.source, axis), op.low[axis], op.high[axis]]
            )

        return _where_dynamic(op.result, padded)


@model_for(tensor.Concat)
class ConcatShapes(ResultShapes):
    op: tensor.Concat

    def reify(self, rewriter: Rewriter) -> Shapes:
        op = self.op
        known = op.joined_shape(op.dim, [value.type for value in op.inputs])

        def joined(axis: int) -> OpFoldResult:
            if axis == op.dim:
                return as_value(
                    rewriter,
                    _sum(rewriter, [dim_value(rewriter, value, axis) for value in op.inputs]),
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


@model_for(tensor.CollapseShape)
class CollapseShapeShapes(ResultShapes):
    op: tensor.CollapseShape

    def reify(self, rewriter: Rewriter) -> Shapes:
        op = self.op

        def merged(axis: int) -> OpFoldResult:
            sizes = [dim_value(rewriter, op.src, member) for member in op.reassociation[axis]]
            factors = map(affine_expr.Symbol, range(1, len(sizes)))
            return composed_apply(rewriter, reduce(mul, factors, affine_expr.Symbol(0)), sizes)

        return _where_dynamic(op.result, merged)


@model_for(tensor.ExpandShape)
class ExpandShapeShapes(ResultShapes):
    op: tensor.ExpandShape

    def reify(self, rewriter: Rewriter) -> Shapes:
        return [self.op.output_shape]


def _where_dynamic(result: Value, compute: Callable[[int], OpFoldResult]) -> Shapes:
    shape = shaped_type(result).shape
    return [[compute(axis) if size == DYNAMIC else size for axis, size in enumerate(shape)]]


def _sum(rewriter: Rewriter, terms: Sequence[OpFoldResult]) -> OpFoldResult:
    return affine_apply(rewriter, reduce(add, map(affine_expr.Dim, range(len(terms)))), terms)
