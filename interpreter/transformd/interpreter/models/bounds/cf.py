"""What assertions and jumps say."""

from __future__ import annotations

from transformd.interpreter.analysis.formulas import TRUE, Formula, negation
from transformd.interpreter.analysis.value_bounds import BoundsReader, Precondition, ValueBounds
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import cf


@model_for(cf.Assert)
class Assert(Precondition):
    op: cf.Assert
    is_assertion = True

    def formula(self, reader: BoundsReader) -> Formula:
        return reader.truth(self.op.arg)


@model_for(cf.Branch)
class Branch(ValueBounds):
    def branching(self, reader: BoundsReader, successor: int) -> Formula:
        return TRUE


@model_for(cf.CondBranch)
class CondBranch(ValueBounds):
    op: cf.CondBranch

    def branching(self, reader: BoundsReader, successor: int) -> Formula:
        test = reader.truth(self.op.condition)
        return negation(test) if successor else test
