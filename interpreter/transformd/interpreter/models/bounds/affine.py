"""Value bounds of the affine dialect."""

from __future__ import annotations

from transformd.interpreter.analysis.formulas import Formula, all_of, at_most, equal, less, negation
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader, Precondition, ValueBounds
from transformd.ir.core import AffineMap, Region, Value
from transformd.ir.core.affine_expr import Binary
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import affine


@model_for(affine.Apply, affine.Min, affine.Max)
class MapOp(ValueBounds):
    op: affine.Apply | affine.Extremum

    def value(self, reader: BoundsReader, value: Value) -> Form:
        results = reader.results(self.op.map, self.op.operands)
        return reader.least(results) if isinstance(self.op, affine.Min) else reader.most(results)


@model_for(affine.Apply, affine.Min, affine.Max)
class PositiveDivisors(Precondition):
    op: affine.Apply | affine.Extremum

    def formula(self, reader: BoundsReader) -> Formula:
        map = self.op.map
        parts = [part for result in map.results for part in result.walk()]
        divisors = [e.rhs for e in parts if isinstance(e, Binary) and e.operator not in ("+", "*")]
        forms = reader.results(map.with_results(divisors), self.op.operands)
        return all_of(less(0, each) for each in forms)


@model_for(affine.DelinearizeIndex)
class DelinearizeIndex(ValueBounds):
    op: affine.DelinearizeIndex

    def value(self, reader: BoundsReader, value: Value) -> Form:
        size, *inner = self.op.padded_basis[value.index :]
        stride = reader.product([reader.form(each) for each in inner if each is not None])
        quotient = reader.combine("floordiv", reader.form(self.op.linear_index), stride)
        if value.index and size:
            return reader.combine("mod", quotient, reader.form(size))
        return quotient


@model_for(affine.DelinearizeIndex)
class PositiveBasis(Precondition):
    op: affine.DelinearizeIndex

    def formula(self, reader: BoundsReader) -> Formula:
        return all_of(less(0, reader.form(size or 0)) for size in self.op.padded_basis[1:])


@model_for(affine.LinearizeIndex)
class LinearizeIndex(ValueBounds):
    op: affine.LinearizeIndex

    def value(self, reader: BoundsReader, value: Value) -> Form:
        total = Form(0)
        for digit, size in zip(self.op.multi_index, self.op.padded_basis, strict=True):
            total = reader.combine("*", total, reader.form(size or 0)) + reader.form(digit)
        return total


@model_for(affine.If)
class If(ValueBounds):
    op: affine.If

    def entering(self, reader: BoundsReader, region: Region) -> Formula:
        test = self.op.condition
        forms = reader.results(
            AffineMap(test.num_dims, test.num_symbols, test.constraints), self.op.inputs
        )
        rows = zip(forms, test.equalities, strict=True)
        holds = all_of((equal if is_equality else at_most)(0, form) for form, is_equality in rows)
        return holds if region is self.op.then_region else negation(holds)
