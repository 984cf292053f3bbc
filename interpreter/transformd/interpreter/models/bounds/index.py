"""Value bounds of the index dialect."""

from __future__ import annotations

from transformd.interpreter.analysis.formulas import Formula
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader, ValueBounds
from transformd.interpreter.models.bounds import arith
from transformd.ir.core import Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import index


@model_for(index.Add, index.Sub, index.Mul)
class Arithmetic(ValueBounds):
    is_beyond_mlir = True

    def value(self, reader: BoundsReader, value: Value) -> Form:
        op, forms = self.op, reader.forms(self.op.operands)
        if isinstance(op, index.Mul):
            return reader.product(forms)
        return forms[0] + forms[1] * (1 if isinstance(op, index.Add) else -1)


@model_for(index.Cmp)
class Comparison(ValueBounds):
    op: index.Cmp

    def truth(self, reader: BoundsReader, value: Value) -> Formula:
        lhs, rhs = reader.forms(self.op.operands)
        return arith.comparison(self.op.pred, lhs, rhs)


model_for(index.DivS, index.CeilDivS, index.FloorDivS, index.RemS)(arith.SignedDivisor)
model_for(index.DivU, index.CeilDivU, index.RemU)(arith.UnsignedDivisor)
model_for(index.MinS)(arith.Minimum)
model_for(index.MaxS)(arith.Maximum)
model_for(index.MinU)(arith.UnsignedMinimum)
model_for(index.MaxU)(arith.UnsignedMaximum)
model_for(index.DivS)(arith.SignedQuotient)
model_for(index.DivU)(arith.UnsignedQuotient)
model_for(index.CeilDivS)(arith.SignedCeiling)
model_for(index.CeilDivU)(arith.UnsignedCeiling)
model_for(index.RemS)(arith.SignedRemainder)
model_for(index.RemU)(arith.UnsignedRemainder)
model_for(index.Shl)(arith.LeftShift)
model_for(index.ShrS)(arith.SignedRightShift)
model_for(index.ShrU)(arith.UnsignedRightShift)
model_for(index.And)(arith.And)
model_for(index.CastS)(arith.SignedCast)
model_for(index.CastU)(arith.UnsignedCast)


@model_for(index.FloorDivS)
class FloorDivision(arith.FloorDivision):
    is_beyond_mlir = True
