"""Bounds and comparisons of indices and of the sizes of shaped values.

Every answer is proved, taking it that index arithmetic does not overflow. None and False mean only
that no proof was found. Bounds include their ends.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import NamedTuple

from transformd.interpreter.analysis.affine_composition import Applied
from transformd.interpreter.analysis.linear_forms import Form, greatest, unknown
from transformd.ir.core import DYNAMIC, INDEX, AffineMap, ShapedType, Value
from transformd.ir.core.affine_expr import AffineExpr, Binary, Constant, Dim, Operator, Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, arith, linalg, memref, scf, tensor
from transformd.ir.interfaces.destination_style import DestinationStyle

# Values further back than this are taken as unknown, which keeps a question cheap.
_MOST_DEPTH = 40
_MOST_VALUES = 2_000


class Size(NamedTuple):
    """One dimension of a tensor or memref."""

    value: Value
    axis: int


Quantity = OpFoldResult | Size


def constant_upper_bound(quantity: Quantity) -> int | None:
    return greatest(_Reader().form(quantity))


def constant_lower_bound(quantity: Quantity) -> int | None:
    negated = greatest(_Reader().form(quantity) * -1)
    return None if negated is None else -negated


def provably_le(lhs: Quantity, rhs: Quantity) -> bool:
    reader = _Reader()
    return _is_at_most_zero(reader.form(lhs) - reader.form(rhs))


def provably_equal(lhs: Quantity, rhs: Quantity) -> bool:
    reader = _Reader()
    difference = reader.form(lhs) - reader.form(rhs)
    return _is_at_most_zero(difference) and _is_at_most_zero(difference * -1)


def provably_ends_before(
    offset: OpFoldResult, size: OpFoldResult, stride: int, other: OpFoldResult
) -> bool:
    """Whether the last of `size` indices from `offset` lies below `other`."""
    reader = _Reader()
    last = reader.form(offset) + (reader.form(size) - 1) * stride
    return _is_at_most_zero(last + 1 - reader.form(other))


def constant_difference(lhs: Quantity, rhs: Quantity) -> int | None:
    """`lhs - rhs`, if it is always the same."""
    reader = _Reader()
    difference = reader.form(lhs) - reader.form(rhs)
    most = greatest(difference)
    return most if most is not None and greatest(difference * -1) == -most else None


class LastStep(NamedTuple):
    """A fact about `variable`: whether a whole `step` still fits between it and `end`."""

    variable: Value
    end: Value
    step: Value
    fits: bool


def deciding_result(op: affine.Extremum, given: LastStep | None = None) -> AffineExpr | None:
    """The result of its map that an `affine.min` or `affine.max` always takes."""
    reader = _Reader()
    if given:
        reader.assume(given)
    sign = 1 if isinstance(op, affine.Min) else -1
    forms = reader.results(op.map, op.operands)
    winners = [
        result
        for result, form in zip(op.map.results, forms, strict=True)
        if all(_is_at_most_zero((form - other) * sign) for other in forms)
    ]
    return min(winners, key=lambda result: result.size, default=None)


def provably_ordered(lower: Applied, upper: Applied) -> bool:
    """Whether no result of `lower` exceeds one of `upper`."""
    reader = _Reader()
    pairs = product(reader.results(*lower), reader.results(*upper))
    return all(_is_at_most_zero(low - high) for low, high in pairs)


def _is_at_most_zero(form: Form) -> bool:
    most = greatest(form)
    return most is not None and most <= 0


class _Reader:
    """Turns quantities into forms. The same quantity always gives the same form."""

    def __init__(self) -> None:
        self._forms: dict[object, Form] = {}
        self._depth = 0
        self._values_read = 0

    def form(self, quantity: Quantity) -> Form:
        if isinstance(quantity, int):
            return Form(quantity)
        if quantity not in self._forms:
            self._depth += 1
            self._values_read += 1
            is_near = self._depth <= _MOST_DEPTH and self._values_read <= _MOST_VALUES
            found = self._read(quantity) if is_near else None
            self._forms[quantity] = found or unknown(
                [Form(0)] if isinstance(quantity, Size) else ()
            )
            self._depth -= 1
        return self._forms[quantity]

    def assume(self, fact: LastStep) -> None:
        last = self.form(fact.end) - self.form(fact.step)
        self._forms[fact.variable] = unknown((), [last]) if fact.fits else unknown([last + 1])

    def _read(self, quantity: Value | Size) -> Form | None:
        if isinstance(quantity, Size):
            value, axis = quantity
            return self._size(value, axis) or self._merged(value, lambda each: Size(each, axis))
        if (known := constant_int(quantity)) is not None:
            return Form(known)
        if quantity.type is not INDEX:
            return None
        found = self._index(quantity) if quantity.op else self._induction_variable(quantity)
        return found or self._merged(quantity, lambda each: each)

    # Indices.

    def _index(self, value: Value) -> Form | None:
        match op := value.op:
            case affine.Apply():
                return self.results(op.map, op.operands)[0]
            case affine.Min():
                results = self.results(op.map, op.operands)
                return self._once(("min", *results), lambda: unknown((), results, results))
            case affine.Max():
                results = self.results(op.map, op.operands)
                return self._once(("max", *results), lambda: unknown(results, (), results))
            case arith.AddI():
                return self.form(op.lhs) + self.form(op.rhs)
            case arith.SubI():
                return self.form(op.lhs) - self.form(op.rhs)
            case arith.MulI():
                return self._combine("*", self.form(op.lhs), self.form(op.rhs))
            case arith.FloorDivSI():
                return self._combine("floordiv", self.form(op.lhs), self.form(op.rhs))
            case tensor.Dim() | memref.Dim() if op.axis is not None:
                return self.form(Size(op.source, op.axis))
            case tensor.Rank() | memref.Rank() if isinstance(op.operands[0].type, ShapedType):
                return Form(op.operands[0].type.rank)
            case linalg.Index() if isinstance(nest := op.parent, linalg.Structured):
                number, axis = nest.loop_sources[op.dim]
                return unknown([Form(0)], [self.form(Size(nest.operands[number], axis)) - 1])
            case affine.DelinearizeIndex():
                return self._digit(op, value.index)
            case affine.LinearizeIndex():
                total = Form(0)
                for digit, size in zip(op.multi_index, op.padded_basis, strict=True):
                    total = self._combine("*", total, self.form(size or 0)) + self.form(digit)
                return total
        return None

    def _digit(self, op: affine.DelinearizeIndex, number: int) -> Form:
        size, *inner = op.padded_basis[number:]
        stride = self._product([self.form(each) for each in inner if each is not None])
        quotient = self._combine("floordiv", self.form(op.linear_index), stride)
        return self._combine("mod", quotient, self.form(size)) if number and size else quotient

    def _induction_variable(self, value: Value) -> Form | None:
        number = value.index
        match loop := value.block and value.block.parent:
            case affine.For() if number == 0:
                lowers = self.results(loop.lower_map, loop.lower_operands)
                ends = self.results(loop.upper_map, loop.upper_operands)
            case affine.Parallel():
                lowers = self.results(loop.lower_maps[number], loop.lower_operands)
                ends = self.results(loop.upper_maps[number], loop.upper_operands)
            case scf.For() if loop.is_unsigned:
                return None
            case scf.CountedLoop() if number < loop.rank:
                lowers = [self.form(loop.lower_bounds[number])]
                ends = [self.form(loop.upper_bounds[number])]
                if (step := constant_int(loop.steps[number]) or 0) > 1:
                    most_steps = self._quotient(ends[0] - lowers[0] - 1, step)
                    return lowers[0] + unknown([Form(0)], [most_steps]) * step
            case _:
                return None
        return unknown(lowers, [end - 1 for end in ends])

    # Sizes.

    def _size(self, value: Value, axis: int) -> Form | None:
        if not isinstance(value.type, ShapedType):
            return None
        if value.type.shape[axis] != DYNAMIC:
            return Form(value.type.shape[axis])
        match op := value.op:
            case (
                tensor.Empty()
                | tensor.Splat()
                | tensor.Generate()
                | memref.Alloc()
                | memref.Alloca()
            ):
                return self.form(op.sizes[axis])
            case tensor.ExtractSlice() | memref.SubView():
                return self.form(op.part_sizes[axis])
            case tensor.ExpandShape() | memref.ExpandShape():
                return self.form(op.output_shape[axis])
            case tensor.CollapseShape() | memref.CollapseShape():
                return self._product([self.form(Size(op.src, at)) for at in op.reassociation[axis]])
            case tensor.Cast() | memref.Cast():
                return self.form(Size(op.source, axis))
            case tensor.Pad():
                padding = self.form(op.low[axis]) + self.form(op.high[axis])
                return self.form(Size(op.source, axis)) + padding
            case DestinationStyle() if len(op.inits) == len(op.results):
                return self.form(Size(op.inits[value.index], axis))
            case None if value.block and isinstance(loop := value.block.parent, scf.Forall):
                return self.form(Size(loop.inits[value.index - loop.rank], axis))
        return None

    # Control flow. `measure` gives the quantity of interest for a value.

    def _merged(self, value: Value, measure: Callable[[Value], Value | Size]) -> Form | None:
        match op := value.op or (value.block and value.block.parent):
            case arith.Select():
                options = op.operands[1:]
            case scf.If() | affine.If():
                options = [each.entry.terminator.operands[value.index] for each in op.regions]
            case scf.For() | affine.For() if value.op or value.index:
                number = value.index if value.op else value.index - 1
                return self._carried(op, number, measure)
            case _:
                return None
        return unknown(choices=[self.form(measure(each)) for each in options])

    def _carried(
        self, loop: scf.For | affine.For, number: int, measure: Callable[[Value], Value | Size]
    ) -> Form | None:
        """The initial form, if an iteration that starts with it also ends with it."""
        initial = self.form(measure(loop.inits[number]))
        settled = self._forms
        self._forms = settled | {measure(loop.iter_args[number]): initial}
        if self.form(measure(loop.body.entry.terminator.operands[number])) == initial:
            return initial
        self._forms = settled
        return None

    # Arithmetic.

    def results(self, map: AffineMap, operands: Sequence[Value]) -> list[Form]:
        def read(expr: AffineExpr) -> Form:
            if isinstance(expr, Binary):
                return self._combine(expr.operator, read(expr.lhs), read(expr.rhs))
            if isinstance(expr, Constant):
                return Form(expr.value)
            assert isinstance(expr, Dim | Symbol)
            return self.form(operands[expr.position + map.num_dims * isinstance(expr, Symbol)])

        return [read(result) for result in map.results]

    def _product(self, factors: Sequence[Form]) -> Form:
        return reduce(lambda lhs, rhs: self._combine("*", lhs, rhs), factors, Form(1))

    def _combine(self, operator: Operator, lhs: Form, rhs: Form) -> Form:
        by = rhs.literal
        if operator == "+":
            return lhs + rhs
        if operator == "*":
            if by is not None or lhs.literal is not None:
                return rhs * lhs.constant if by is None else lhs * by
            return self._once(frozenset((lhs, rhs)), unknown)
        if by is None or by <= 0:
            bounds = ([Form(0)], [rhs - 1]) if operator == "mod" else ([], [])
            return self._once((operator, lhs, rhs), lambda: unknown(*bounds))
        quotient = self._quotient(lhs + (by - 1) if operator == "ceildiv" else lhs, by)
        return lhs - quotient * by if operator == "mod" else quotient

    def _quotient(self, form: Form, by: int) -> Form:
        exact = form * Fraction(1, by)
        if all(factor % by == 0 for _, factor in form.terms):
            return Form(form.constant // by, exact.terms)
        return self._once(
            (form, by), lambda: unknown([(form - (by - 1)) * Fraction(1, by)], [exact])
        )

    def _once(self, key: object, make: Callable[[], Form]) -> Form:
        if key not in self._forms:
            self._forms[key] = make()
        return self._forms[key]
