"""The sizes of linalg results, in terms of operands."""

from __future__ import annotations

from transformd.interpreter.build.shapes import dim, shape_rules, shaped_type, sizes_of
from transformd.ir.core import DYNAMIC
from transformd.ir.define import OpFoldResult
from transformd.ir.dialects import linalg
from transformd.ir.rewrite import Rewriter


@shape_rules.on(linalg.Structured)
def sizes_from_loops(op: linalg.Structured, rewriter: Rewriter) -> list[list[OpFoldResult]]:
    """An axis that one loop indexes is as long as that loop; any other is as long as the init's."""
    sources, found = op.loop_sources, []
    extents = [sizes_of(rewriter, x) if linalg.shape_of(x.type) else [] for x in op.operands]
    for position in op.init_positions():
        sizes = list(extents[position])
        for axis, loop in enumerate(op.maps[position].positions):
            if loop is not None and linalg.shape_of(op.operands[position].type)[axis] == DYNAMIC:
                number, origin = sources[loop]
                sizes[axis] = extents[number][origin]
                if number >= op.num_inputs:
                    sizes[axis] = dim(rewriter, op.operands[position], axis)
        found.append(sizes)
    return found


@shape_rules.on(linalg.Relayout)
def sizes_of_dest(op: linalg.Relayout, rewriter: Rewriter) -> list[list[OpFoldResult]]:
    """The result is as large as the dest."""
    return [sizes_of(rewriter, op.dest)]


@shape_rules.on(linalg.Softmax)
def sizes_of_input(op: linalg.Softmax, rewriter: Rewriter) -> list[list[OpFoldResult]]:
    """The result is as large as the input."""
    stated = enumerate(shaped_type(op.output).shape)
    return [[dim(rewriter, op.input, axis) if size == DYNAMIC else size for axis, size in stated]]
