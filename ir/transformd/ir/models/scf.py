"""The loops and branches of the scf dialect."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from transformd.ir.core import Operation, Region
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import scf
from transformd.ir.interfaces.loop_like import LoopBound, LoopLike, LoopRange
from transformd.ir.interfaces.region_branch import Edge, ForFlow, RegionBranch

model_for(scf.If, scf.IndexSwitch, scf.ExecuteRegion)(RegionBranch)
model_for(scf.For)(ForFlow)


@model_for(scf.For)
class Counted(LoopLike):
    op: scf.CountedLoop

    def ranges(self) -> Sequence[LoopRange]:
        op = self.op
        is_unsigned = isinstance(op, scf.For) and op.is_unsigned
        rows = zip(op.induction_variables, op.lower_bounds, op.upper_bounds, op.steps, strict=True)
        return [
            LoopRange(variable, LoopBound.at(lower), LoopBound.at(upper), step, is_unsigned)
            for variable, lower, upper, step in rows
        ]


@model_for(scf.Forall, scf.Parallel)
class Concurrent(Counted):
    is_parallel = True


@model_for(scf.While)
class While(LoopLike):
    op: scf.While

    def always_runs(self, region: Region) -> bool:
        return region is self.op.before


@model_for(scf.While)
class WhileFlow(RegionBranch):
    op: scf.While

    def edges(self) -> Iterator[Edge]:
        op = self.op
        test: Operation = op.before.entry.terminator
        yield Edge(op, op.before, op.before.entry.arguments)
        yield Edge(test, op.after, op.after.entry.arguments)
        yield Edge(test, None, op.results)
        yield Edge(op.after.entry.terminator, op.before, op.before.entry.arguments)
