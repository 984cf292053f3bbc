"""The sizes of each linalg op's results, in terms of its operands."""

from __future__ import annotations

from transformd.interpreter.build.result_shapes import ResultShapes, Shapes
from transformd.interpreter.build.shapes import dim, shaped_type, sizes_of
from transformd.ir.core import DYNAMIC
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Rewriter


@model_for(linalg.Structured)
class StructuredShapes(ResultShapes):
    """An axis that one loop indexes is as long as that loop; any other is as long as the init's."""

    op: linalg.Structured

    def reify(self, rewriter: Rewriter) -> Shapes:
        op = self.op
        sources, found = op.loop_sources, []
        extents = [sizes_of(rewriter, x) if linalg.shape_of(x.type) else [] for x in op.operands]
        for position in op.init_positions():
            sizes = list(extents[position])
            for axis, loop in enumerate(op.maps[position].positions):
                if (
                    loop is not None
                    and linalg.shape_of(op.operands[position].type)[axis] == DYNAMIC
                ):
                    number, origin = sources[loop]
                    sizes[axis] = extents[number][origin]
                    if number >= op.num_inputs:
                        sizes[axis] = dim(rewriter, op.operands[position], axis)
            found.append(sizes)
        return found


@model_for(linalg.Relayout)
class RelayoutShapes(ResultShapes):
    """The result is as large as the dest."""

    op: linalg.Relayout

    def reify(self, rewriter: Rewriter) -> Shapes:
        return [sizes_of(rewriter, self.op.dest)]


@model_for(linalg.Softmax)
class SoftmaxShapes(ResultShapes):
    """The result is as large as the input."""

    op: linalg.Softmax

    def reify(self, rewriter: Rewriter) -> Shapes:
        stated = enumerate(shaped_type(self.op.output).shape)
        return [
            [
                dim(rewriter, self.op.input, axis) if size == DYNAMIC else size
                for axis, size in stated
            ]
        ]
