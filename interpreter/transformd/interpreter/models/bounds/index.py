"""Value bounds of the index dialect."""

from __future__ import annotations

from transformd.interpreter.analysis.formulas import Formula
from transformd.interpreter.analysis.linear_forms import Form
from transformd.interpreter.analysis.value_bounds import BoundsReader, ValueBounds
from transformd.interpreter.models.bounds.arith import SignedDivisor, UnsignedDivisor, comparison
from transformd.ir.core import Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import index


@model_for(index.Add, index.Sub, index.Mul, index.MinS, index.MaxS)
class Arithmetic(ValueBounds):
    is_beyond_mlir = True

    def value(self, reader: BoundsReader, value: Value) -> Form:
        op, forms = self.op, reader.forms(self.op.operands)
        if isinstance(op, index.MinS | index.MaxS):
            return reader.least(forms) if isinstance(op, index.MinS) else reader.most(forms)
        if isinstance(op, index.Mul):
            return reader.product(forms)
        return forms[0] + forms[1] * (1 if isinstance(op, index.Add) else -1)


@model_for(index.Cmp)
class Comparison(ValueBounds):
    op: index.Cmp

    def truth(self, reader: BoundsReader, value: Value) -> Formula:
        lhs, rhs = reader.forms(self.op.operands)
        return comparison(self.op.pred, lhs, rhs)


model_for(index.DivS, index.CeilDivS, index.FloorDivS, index.RemS)(SignedDivisor)
model_for(index.DivU, index.CeilDivU, index.RemU)(UnsignedDivisor)
