"""Value bounds of integer arithmetic, and what a comparison says."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.analysis.formulas import (
    TRUE,
    Formula,
    all_of,
    any_of,
    at_most,
    equal,
    is_never_negative,
    less,
    negation,
)
from transformd.interpreter.analysis.linear_forms import Form, unknown
from transformd.interpreter.analysis.value_bounds import (
    BoundsReader,
    Precondition,
    Size,
    ValueBounds,
)
from transformd.ir.core import I1, INDEX, IntegerAttr, IntegerType, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import arith
from transformd.ir.dialects.arith.arithmetic import IntegerBinary


def _if_fits(form: Form, value: Value) -> Form | None:
    """`form`, if the value's type is sure to hold it."""
    if not isinstance(value.type, IntegerType):
        return form
    half = 1 << (value.type.width - 1)
    return form if is_never_negative(form + half) and at_most(form, half - 1) == TRUE else None


@model_for(arith.AddI, arith.SubI, arith.MulI)
class Ring(ValueBounds):
    op: arith.AddI | arith.SubI | arith.MulI

    def value(self, reader: BoundsReader, value: Value) -> Form | None:
        op = self.op
        lhs, rhs = reader.forms(op.operands)
        if isinstance(op, arith.MulI):
            exact = reader.combine("*", lhs, rhs)
        else:
            exact = lhs + rhs if isinstance(op, arith.AddI) else lhs - rhs
        return exact if "nsw" in op.overflow_flags else _if_fits(exact, value)


@model_for(arith.FloorDivSI)
class FloorDivision(ValueBounds):
    def value(self, reader: BoundsReader, value: Value) -> Form:
        lhs, rhs = reader.forms(self.op.operands)
        return reader.combine("floordiv", lhs, rhs)


@model_for(arith.DivSI, arith.DivUI, arith.CeilDivSI, arith.CeilDivUI, arith.RemSI, arith.RemUI)
class Division(ValueBounds):
    is_beyond_mlir = True

    def value(self, reader: BoundsReader, value: Value) -> Form | None:
        op = self.op
        lhs, rhs = reader.forms(op.operands)
        if not is_never_negative(rhs):
            return None
        if not (is_never_negative(lhs) or isinstance(op, arith.CeilDivSI)):
            is_bounded = isinstance(op, arith.RemUI) and rhs.literal
            return unknown([Form(0)], [rhs - 1], is_exact=False) if is_bounded else None
        if isinstance(op, arith.RemSI | arith.RemUI):
            return reader.combine("mod", lhs, rhs)
        rounds_up = isinstance(op, arith.CeilDivSI | arith.CeilDivUI)
        return reader.combine("ceildiv" if rounds_up else "floordiv", lhs, rhs)


@model_for(arith.DivSI, arith.CeilDivSI, arith.FloorDivSI, arith.RemSI)
class SignedDivisor(Precondition):
    op: IntegerBinary

    def formula(self, reader: BoundsReader) -> Formula:
        """Hardware also traps on the least number over -1."""
        divisor = _lanes(reader, self.op.rhs)
        return any_of([less(0, divisor), less(divisor, -1)])


@model_for(arith.DivUI, arith.CeilDivUI, arith.RemUI)
class UnsignedDivisor(Precondition):
    op: IntegerBinary

    def formula(self, reader: BoundsReader) -> Formula:
        return negation(equal(_lanes(reader, self.op.rhs), 0))


def _lanes(reader: BoundsReader, value: Value) -> Form:
    """Any one lane of a vector or tensor."""
    splat = constant_scalar(value)
    return Form(splat.signed) if isinstance(splat, IntegerAttr) else reader.form(value)


@model_for(arith.MinSI, arith.MaxSI, arith.MinUI, arith.MaxUI)
class Extremum(ValueBounds):
    is_beyond_mlir = True

    def value(self, reader: BoundsReader, value: Value) -> Form | None:
        op, forms = self.op, reader.forms(self.op.operands)
        natural = [each for each in forms if is_never_negative(each)]
        if isinstance(op, arith.MinUI | arith.MaxUI) and natural != forms:
            is_bounded = isinstance(op, arith.MinUI) and natural
            return unknown([Form(0)], natural, forms, is_exact=False) if is_bounded else None
        return (reader.least if isinstance(op, arith.MinSI | arith.MinUI) else reader.most)(forms)


@model_for(arith.IndexCast, arith.ExtSI, arith.TruncI)
class SignedCast(ValueBounds):
    is_beyond_mlir = True

    def value(self, reader: BoundsReader, value: Value) -> Form | None:
        source = reader.form(self.op.operands[0])
        if found := _if_fits(source, value):
            return found
        assert isinstance(value.type, IntegerType)
        half = 1 << (value.type.width - 1)
        return reader.combine("mod", source + half, Form(2 * half)) - half


@model_for(arith.IndexCastUI, arith.ExtUI)
class UnsignedCast(ValueBounds):
    is_beyond_mlir = True

    def value(self, reader: BoundsReader, value: Value) -> Form | None:
        source = self.op.operands[0]
        form = reader.form(source)
        if not is_never_negative(form):
            if not isinstance(source.type, IntegerType) or source.type.width >= INDEX.width:
                return None
            form = reader.combine("mod", form, Form(1 << source.type.width))
        return _if_fits(form, value)


@model_for(arith.Select)
class Select(ValueBounds):
    op: arith.Select

    def value(self, reader: BoundsReader, value: Value) -> Form | None:
        return self._chosen(reader, reader.forms(self.op.operands[1:]))

    def size(self, reader: BoundsReader, value: Value, axis: int) -> Form | None:
        return self._chosen(reader, [reader.form(Size(v, axis)) for v in self.op.operands[1:]])

    def _chosen(self, reader: BoundsReader, options: Sequence[Form]) -> Form:
        on, off = options
        if on == off or not reader.is_thorough or self.op.condition.type is not I1:
            return unknown(choices=options, is_exact=False)
        test = reader.truth(self.op.condition)
        found = unknown(choices=options)
        found.newest.definition = any_of(
            [all_of([test, equal(found, on)]), all_of([negation(test), equal(found, off)])]
        )
        return found


@model_for(arith.CmpI)
class Comparison(ValueBounds):
    op: arith.CmpI

    def truth(self, reader: BoundsReader, value: Value) -> Formula:
        lhs, rhs = reader.forms(self.op.operands)
        return comparison(self.op.predicate, lhs, rhs)


def comparison(predicate: str, lhs: Form, rhs: Form) -> Formula:
    """`predicate` is that of an `arith.cmpi`."""
    if predicate in ("eq", "ne"):
        return equal(lhs, rhs) if predicate == "eq" else negation(equal(lhs, rhs))
    if predicate[1] == "g":
        lhs, rhs = rhs, lhs
    in_order = (less if predicate[2] == "t" else at_most)(lhs, rhs)
    if predicate[0] == "s":
        return in_order
    low, high = at_most(0, lhs), less(rhs, 0)  # read as unsigned, the negative ones come last
    return any_of([all_of([low, in_order]), all_of([low, high]), all_of([high, in_order])])


@model_for(arith.AndI, arith.OrI, arith.XOrI)
class Logic(ValueBounds):
    def truth(self, reader: BoundsReader, value: Value) -> Formula:
        both = [reader.truth(each) for each in self.op.operands]
        if isinstance(self.op, arith.XOrI):
            return all_of([any_of(both), negation(all_of(both))])
        return all_of(both) if isinstance(self.op, arith.AndI) else any_of(both)
