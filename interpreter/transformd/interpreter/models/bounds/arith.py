"""Value bounds of integer arithmetic, and what a comparison says."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.analysis.formulas import (
    TRUE,
    Formula,
    all_of,
    any_of,
    at_most,
    equal,
    implies,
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
    chosen,
)
from transformd.ir.core import I1, INDEX, IndexType, IntegerAttr, IntegerType, Value
from transformd.ir.core.affine_expr import Operator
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


def _provided(test: Formula, form: Form) -> Form:
    """`form` where `test` holds, and else anything."""
    if test == TRUE:
        return form
    found = unknown(is_exact=False)
    found.newest.definition = implies(test, equal(found, form))
    return found


@model_for(arith.DivUI)
class UnsignedQuotient(ValueBounds):
    is_beyond_mlir = True
    operator: ClassVar[Operator] = "floordiv"

    def value(self, reader: BoundsReader, value: Value) -> Form:
        lhs, rhs = reader.forms(self.op.operands)
        is_plain = all_of([at_most(0, lhs), at_most(0, rhs)])
        found = _provided(is_plain, reader.combine(self.operator, lhs, rhs))
        if is_plain != TRUE and self.operator == "mod" and (rhs.literal or 0) > 0:
            found.newest.lowers, found.newest.uppers = [Form(0)], [rhs - 1]
        return found


@model_for(arith.CeilDivUI)
class UnsignedCeiling(UnsignedQuotient):
    operator = "ceildiv"


@model_for(arith.RemUI)
class UnsignedRemainder(UnsignedQuotient):
    operator = "mod"


@model_for(arith.CeilDivSI)
class SignedCeiling(ValueBounds):
    is_beyond_mlir = True

    def value(self, reader: BoundsReader, value: Value) -> Form:
        lhs, rhs = reader.forms(self.op.operands)
        return _provided(at_most(0, rhs), reader.combine("ceildiv", lhs, rhs))


@model_for(arith.DivSI)
class SignedQuotient(ValueBounds):
    """It rounds towards zero."""

    is_beyond_mlir = True
    operator: ClassVar[Operator] = "floordiv"

    def value(self, reader: BoundsReader, value: Value) -> Form:
        lhs, rhs = reader.forms(self.op.operands)
        plain, mirrored = (reader.combine(self.operator, lhs * sign, rhs) for sign in (1, -1))
        found = chosen([(at_most(0, lhs), plain), (less(lhs, 0), mirrored * -1)])
        return _provided(at_most(0, rhs), found)


@model_for(arith.RemSI)
class SignedRemainder(SignedQuotient):
    operator = "mod"


@model_for(arith.ShLI)
class LeftShift(ValueBounds):
    is_beyond_mlir = True

    def value(self, reader: BoundsReader, value: Value) -> Form | None:
        form, amount = reader.forms(self.op.operands)
        bits = amount.literal
        if bits is None or not 0 <= bits < INDEX.width:
            return None
        return self.shifted(reader, form, 1 << bits)

    def shifted(self, reader: BoundsReader, form: Form, scale: int) -> Form | None:
        return _if_fits(form * scale, self.op.results[0])


@model_for(arith.ShRSI)
class SignedRightShift(LeftShift):
    def shifted(self, reader: BoundsReader, form: Form, scale: int) -> Form:
        return reader.quotient(form, scale)


@model_for(arith.ShRUI)
class UnsignedRightShift(LeftShift):
    def shifted(self, reader: BoundsReader, form: Form, scale: int) -> Form:
        return _provided(at_most(0, form), reader.quotient(form, scale))


@model_for(arith.DivSI, arith.CeilDivSI, arith.FloorDivSI, arith.RemSI)
class SignedDivisor(Precondition):
    op: IntegerBinary

    def formula(self, reader: BoundsReader) -> Formula:
        """Hardware also traps on the least number over -1."""
        divisor = any_lane(reader, self.op.rhs)
        return any_of([less(0, divisor), less(divisor, -1)])


@model_for(arith.DivUI, arith.CeilDivUI, arith.RemUI)
class UnsignedDivisor(Precondition):
    op: IntegerBinary

    def formula(self, reader: BoundsReader) -> Formula:
        return negation(equal(any_lane(reader, self.op.rhs), 0))


def any_lane(reader: BoundsReader, value: Value) -> Form:
    """Any one lane of a vector or tensor."""
    splat = constant_scalar(value)
    return Form(splat.signed) if isinstance(splat, IntegerAttr) else reader.form(value)


@model_for(arith.MinSI)
class Minimum(ValueBounds):
    is_beyond_mlir = True
    is_least: ClassVar[bool] = True

    def value(self, reader: BoundsReader, value: Value) -> Form:
        return (reader.least if self.is_least else reader.most)(reader.forms(self.op.operands))


@model_for(arith.MaxSI)
class Maximum(Minimum):
    is_least = False


@model_for(arith.MinUI)
class UnsignedMinimum(Minimum):
    def value(self, reader: BoundsReader, value: Value) -> Form:
        lhs, rhs = forms = reader.forms(self.op.operands)
        natural = [each for each in forms if is_never_negative(each)]
        if natural == forms:
            return super().value(reader, value)
        test = comparison("ult" if self.is_least else "ugt", lhs, rhs)
        found = chosen([(test, lhs), (negation(test), rhs)])
        if self.is_least and natural and found not in forms:
            found.newest.lowers, found.newest.uppers = [Form(0)], natural
        return found


@model_for(arith.MaxUI)
class UnsignedMaximum(UnsignedMinimum):
    is_least = False


def _width(value: Value) -> int:
    return value.type.width if isinstance(value.type, IntegerType) else INDEX.width


@model_for(arith.IndexCast, arith.ExtSI, arith.TruncI)
class SignedCast(ValueBounds):
    is_beyond_mlir = True

    def value(self, reader: BoundsReader, value: Value) -> Form | None:
        source = self.op.operands[0]
        if not isinstance(value.type, IntegerType | IndexType):
            return None
        form = self.reading(reader, source, value)
        if _width(source) <= _width(value) or _if_fits(form, value):
            return form
        half = 1 << (_width(value) - 1)
        return reader.combine("mod", form + half, Form(2 * half)) - half

    def reading(self, reader: BoundsReader, source: Value, result: Value) -> Form:
        return reader.form(source)


@model_for(arith.IndexCastUI, arith.ExtUI)
class UnsignedCast(SignedCast):
    def reading(self, reader: BoundsReader, source: Value, result: Value) -> Form:
        form = reader.form(source)
        if _width(source) >= _width(result) or is_never_negative(form):
            return form
        return reader.combine("mod", form, Form(1 << _width(source)))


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
        return chosen([(test, on), (negation(test), off)])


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


@model_for(arith.OrI, arith.XOrI)
class Or(ValueBounds):
    def truth(self, reader: BoundsReader, value: Value) -> Formula:
        both = [reader.truth(each) for each in self.op.operands]
        if isinstance(self.op, arith.XOrI):
            return all_of([any_of(both), negation(all_of(both))])
        return any_of(both)


@model_for(arith.AndI)
class And(ValueBounds):
    is_beyond_mlir = True

    def truth(self, reader: BoundsReader, value: Value) -> Formula:
        return all_of([reader.truth(each) for each in self.op.operands])

    def value(self, reader: BoundsReader, value: Value) -> Form | None:
        """A mask of low bits takes a remainder, and one of high bits rounds down."""
        forms = reader.forms(self.op.operands)
        for form, other in (forms, forms[::-1]):
            if (mask := other.literal) is not None:
                low = mask if mask >= 0 else ~mask
                if not low & (low + 1):
                    rest = reader.combine("mod", form, Form(low + 1))
                    return rest if mask >= 0 else form - rest
        natural = [each for each in forms if each.literal and is_never_negative(each)]
        return unknown([Form(0)], natural, is_exact=False) if natural else None
