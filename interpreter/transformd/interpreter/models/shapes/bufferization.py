"""The sizes of each bufferization op's results, in terms of its operands."""

from __future__ import annotations

from transformd.interpreter.build.result_shapes import ResultShapes, Shapes
from transformd.interpreter.build.shapes import sizes_of
from transformd.ir.core import RankedTensorType
from transformd.ir.define import merge_mixed
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import bufferization
from transformd.ir.rewrite import Rewriter


@model_for(bufferization.AllocTensor)
class AllocTensorShapes(ResultShapes):
    op: bufferization.AllocTensor

    def reify(self, rewriter: Rewriter) -> Shapes:
        op = self.op
        return [
            sizes_of(rewriter, op.copy)
            if op.copy
            else merge_mixed(op.result.type.shape, op.dynamic_sizes)
        ]


@model_for(bufferization.MaterializeInDestination)
class MaterializeInDestinationShapes(ResultShapes):
    op: bufferization.MaterializeInDestination

    def reify(self, rewriter: Rewriter) -> Shapes | None:
        return (
            [sizes_of(rewriter, self.op.dest)]
            if isinstance(self.op.dest.type, RankedTensorType)
            else None
        )
