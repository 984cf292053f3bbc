"""The sizes of tensors, and what each op needs of them."""

from __future__ import annotations

from transformd.interpreter.analysis.formulas import TRUE, Formula, all_equal, all_of, at_most
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import (
    BoundsReader,
    Precondition,
    Size,
    ValueBounds,
)
from transformd.interpreter.models.bounds import shaped
from transformd.ir.core import ShapedType, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import tensor

model_for(tensor.Dim)(shaped.Dim)
model_for(tensor.Rank)(shaped.Rank)
model_for(tensor.Empty, tensor.Splat, tensor.Generate)(shaped.Sized)
model_for(tensor.ExtractSlice)(shaped.Slice)
model_for(tensor.ExpandShape)(shaped.ExpandShape)
model_for(tensor.CollapseShape)(shaped.CollapseShape)
model_for(tensor.Cast)(shaped.SameShape)


@model_for(tensor.Pad)
class Pad(ValueBounds):
    op: tensor.Pad

    def size(self, reader: BoundsReader, value: Value, axis: int) -> Form:
        op = self.op
        padding = reader.form(op.low[axis]) + reader.form(op.high[axis])
        return reader.form(Size(op.source, axis)) + padding


@model_for(tensor.Empty, tensor.Splat, tensor.Generate, tensor.Pad)
class NaturalSizes(Precondition):
    def formula(self, reader: BoundsReader) -> Formula:
        sizes = self.op.operands[isinstance(self.op, tensor.Splat | tensor.Pad) :]
        return all_of(at_most(0, each) for each in reader.forms(sizes))


@model_for(tensor.Cast)
class Cast(Precondition):
    op: tensor.Cast

    def formula(self, reader: BoundsReader) -> Formula:
        source, result = self.op.source, self.op.result
        if not isinstance(result.type, ShapedType):
            return TRUE
        if not isinstance(source.type, ShapedType):
            return reader.undecidable()
        return all_equal(reader.sizes(source), reader.sizes(result))


@model_for(tensor.ExpandShape)
class ExpandShape(Precondition):
    op: tensor.ExpandShape

    def formula(self, reader: BoundsReader) -> Formula:
        op, sizes = self.op, reader.sizes(self.op.result)
        totals = [reader.product([sizes[axis] for axis in group]) for group in op.reassociation]
        return all_equal(reader.sizes(op.src), totals)


@model_for(tensor.Concat)
class Concat(Precondition):
    op: tensor.Concat

    def formula(self, reader: BoundsReader) -> Formula:
        rows = [reader.sizes(each) for each in self.op.inputs]
        for row in rows:
            del row[self.op.dim]
        return all_of(all_equal(rows[0], row) for row in rows[1:])


@model_for(tensor.Gather, tensor.Scatter, tensor.Reshape)
class DataDependent(Precondition):
    def formula(self, reader: BoundsReader) -> Formula:
        return reader.undecidable()
