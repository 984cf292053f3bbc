"""What the branches of the scf dialect say, and the sizes of shared outputs."""

from __future__ import annotations

from transformd.interpreter.analysis.formulas import TRUE, Formula, any_of, equal, less, negation
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import (
    BoundsReader,
    Precondition,
    Size,
    ValueBounds,
)
from transformd.ir.core import Region, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import scf


@model_for(scf.If)
class If(ValueBounds):
    op: scf.If

    def entering(self, reader: BoundsReader, region: Region) -> Formula:
        test = reader.truth(self.op.condition)
        return test if region is self.op.then_region else negation(test)


@model_for(scf.IndexSwitch)
class IndexSwitch(ValueBounds):
    op: scf.IndexSwitch

    def entering(self, reader: BoundsReader, region: Region) -> Formula:
        tests = [equal(reader.form(self.op.arg), case) for case in self.op.cases]
        if region is self.op.default_region:
            return negation(any_of(tests))
        return tests[self.op.case_regions.index(region)]


@model_for(scf.ExecuteRegion)
class ExecuteRegion(ValueBounds):
    def entering(self, reader: BoundsReader, region: Region) -> Formula:
        return TRUE


@model_for(scf.Forall)
class Forall(ValueBounds):
    op: scf.Forall

    def size(self, reader: BoundsReader, value: Value, axis: int) -> Form:
        number = value.index if value.op else value.index - self.op.rank
        return reader.form(Size(self.op.inits[number], axis))


@model_for(scf.For)
class PositiveStep(Precondition):
    op: scf.For

    def formula(self, reader: BoundsReader) -> Formula:
        step = reader.form(self.op.step)
        return negation(equal(step, 0)) if self.op.is_unsigned else less(0, step)
