"""The one math op that is undefined for some operands."""

from __future__ import annotations

from transformd.interpreter.analysis.formulas import Formula, any_of, at_most, equal, negation
from transformd.interpreter.analysis.value_bounds import BoundsReader, Precondition
from transformd.interpreter.models.bounds.arith import any_lane
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import math


@model_for(math.IPowI)
class IntegerPower(Precondition):
    def formula(self, reader: BoundsReader) -> Formula:
        """A negative power divides by the base."""
        base, exponent = (any_lane(reader, each) for each in self.op.operands)
        return any_of([at_most(0, exponent), negation(equal(base, 0))])
