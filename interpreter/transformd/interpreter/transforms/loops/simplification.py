"""Simplifies the ops in a loop by what its bounds and its carried values imply."""

from __future__ import annotations

from transformd.interpreter.analysis.affine_composition import Applied, canonicalize
from transformd.interpreter.analysis.bounds import LastStep, deciding_result
from transformd.interpreter.analysis.loops import trip_counts
from transformd.interpreter.transforms.loops.parts import apply_map
from transformd.ir.core import Value
from transformd.ir.dialects import affine, memref, scf, tensor
from transformd.ir.rewrite import Point, Rewriter, RuleTable

RULES = RuleTable()


def decide_extremum(rewriter: Rewriter, op: affine.Extremum, given: LastStep | None = None) -> bool:
    """Replaces a min or max by the one result that it always takes, if there is one."""
    result = deciding_result(op, given)
    if result is None:
        return False
    applied = canonicalize(Applied(op.map.with_results([result]), op.operands))
    with rewriter.at(Point.before(op), op.location):
        rewriter.replace(op, [apply_map(rewriter, *applied)])
    return True


@RULES.on(affine.Min, affine.Max)
def extremum_of_induction_variable(op: affine.Extremum, rewriter: Rewriter) -> bool:
    """min(a(i), b(i)) -> a(i), where a(i) <= b(i) in every iteration; and likewise max"""
    return any(map(_counts_a_loop, op.operands)) and decide_extremum(rewriter, op)


def _counts_a_loop(value: Value) -> bool:
    loop = value.block.parent if value.block and not value.op else None
    return (
        isinstance(loop, scf.CountedLoop) and value.index < loop.rank and 0 not in trip_counts(loop)
    )


@RULES.on(tensor.Dim, memref.Dim)
def dim_of_carried_value(op: tensor.Dim | memref.Dim, rewriter: Rewriter) -> bool:
    """dim(iter arg or result of a loop) -> dim(init), where no iteration changes the shape"""
    value = op.source
    loop = value.op or (value.block.parent if value.block else None)
    if not isinstance(loop, scf.For):
        return False
    lane = value.index if value.op else value.index - 1
    if not _keeps_shape(loop, lane):
        return False
    rewriter.set_operand(op, 0, loop.inits[lane])
    return True


def _keeps_shape(loop: scf.For, lane: int) -> bool:
    value = loop.yielded[lane]
    while value is not loop.iter_args[lane]:
        match op := value.op:
            case tensor.InsertSlice():
                value = op.dest
            case scf.For() if _keeps_shape(op, value.index):
                value = op.inits[value.index]
            case _:
                return False
    return True
