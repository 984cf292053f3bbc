"""The sizes of each memref op's results, in terms of its operands."""

from __future__ import annotations

from transformd.interpreter.build.result_shapes import ResultShapes, Shapes
from transformd.interpreter.build.shapes import sizes_of
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import memref
from transformd.ir.rewrite import Rewriter


@model_for(memref.AssumeAlignment)
class AssumeAlignmentShapes(ResultShapes):
    op: memref.AssumeAlignment

    def reify(self, rewriter: Rewriter) -> Shapes:
        return [sizes_of(rewriter, self.op.memref)]


@model_for(memref.ExpandShape)
class ExpandShapeShapes(ResultShapes):
    op: memref.ExpandShape

    def reify(self, rewriter: Rewriter) -> Shapes:
        return [self.op.output_shape]
