"""Reads integers and sizes as linear forms, through MLIR's ValueBoundsOpInterface.

It takes `index` arithmetic not to overflow. A value of another integer type stands for its signed
reading.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce
from typing import ClassVar, NamedTuple

from transformd.interpreter.analysis.formulas import (
    FALSE,
    TRUE,
    Formula,
    all_of,
    any_of,
    at_most,
    equal,
    is_never_negative,
    less,
    negation,
    weight,
)
from transformd.interpreter.analysis.linear_forms import Form, unknown
from transformd.ir.core import (
    DYNAMIC,
    I1,
    INDEX,
    AffineMap,
    IntegerType,
    Operation,
    Region,
    ShapedType,
    Value,
)
from transformd.ir.core.affine_expr import AffineExpr, Binary, Constant, Dim, Operator, Symbol
from transformd.ir.core.symbols import symbol_name
from transformd.ir.core.traits import Elementwise
from transformd.ir.define import OpFoldResult
from transformd.ir.define.interface import Interface
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects.function_like import FunctionLike
from transformd.ir.interfaces.destination_style import DestinationStyle
from transformd.ir.interfaces.loop_like import ForLoop, LoopLike, LoopRange
from transformd.ir.interfaces.region_branch import RegionBranch

# Values further back than this are taken as unknown, which keeps a question cheap.
_MOST_DEPTH = 40
_MOST_VALUES = 2_000
# A larger formula goes behind an unknown, or a chain of `xori` would double it at each link.
_MOST_WEIGHT = 24


class Size(NamedTuple):
    """One dimension of a tensor or memref."""

    value: Value
    axis: int


Quantity = OpFoldResult | Size
Measure = Callable[[Value], Value | Size]
"""From a value to the quantity of interest: itself, or one of its sizes."""


class ValueBounds(Interface):
    """What an op's results and region arguments are, in terms of its operands. None is unknown."""

    home = "transformd.interpreter.models.bounds.{dialect}"
    is_beyond_mlir: ClassVar[bool] = False
    """Only a thorough reader asks it, so that rewrites simplify no more than mlir-opt's do."""

    def value(self, reader: BoundsReader, value: Value) -> Form | None:
        return None

    def size(self, reader: BoundsReader, value: Value, axis: int) -> Form | None:
        """Asked only where the type has `?`."""
        return None

    def truth(self, reader: BoundsReader, value: Value) -> Formula | None:
        """When an `i1` result is true."""
        return None

    def entering(self, reader: BoundsReader, region: Region) -> Formula | None:
        """When the region runs."""
        return None

    def branching(self, reader: BoundsReader, successor: int) -> Formula | None:
        """When a terminator jumps to that successor."""
        return None


class Precondition(Interface):
    """What must hold for an op to be defined. A subset op with no model must stay in bounds."""

    home = ValueBounds.home
    is_assertion: ClassVar[bool] = False
    """Whether the op is there only to state it."""

    def formula(self, reader: BoundsReader) -> Formula:
        raise NotImplementedError


class BoundsReader:
    """MLIR's ValueBoundsConstraintSet. The same quantity always gives the same form."""

    def __init__(self, *, is_thorough: bool = False) -> None:
        self.is_thorough = is_thorough
        self._forms: dict[Value | Size, Form] = {}
        self._derived: dict[Hashable, Form] = {}
        self._outer: tuple[BoundsReader, Sequence[Operation]] | None = None
        self._truths: dict[Value, Formula] = {}
        self._varying: dict[Value | Size, int] = {}
        """What `_carried` failed on, and how far back it was then."""
        self._doubts = 0
        self._depth = 0
        self._values_read = 0

    def another_run(self, *ops: Operation) -> BoundsReader:
        """A reader for one run of these ops' regions. It agrees with this one on all else."""
        inner = BoundsReader(is_thorough=self.is_thorough)
        inner._outer, inner._derived = (self, ops), self._derived
        return inner

    def form(self, quantity: Quantity) -> Form:
        if isinstance(quantity, int):
            return Form(quantity)
        if quantity not in self._forms:
            value = quantity.value if isinstance(quantity, Size) else quantity
            if self._outer and not any(op.defines_inside(value) for op in self._outer[1]):
                return self._outer[0].form(quantity)
            self._depth += 1
            self._values_read += 1
            is_near = self._depth <= _MOST_DEPTH and self._values_read <= _MOST_VALUES
            found = self._read(quantity) if is_near or _is_literal(quantity) else None
            self._forms[quantity] = found or self._opaque(quantity)
            self._depth -= 1
        return self._forms[quantity]

    def forms(self, quantities: Sequence[Quantity]) -> list[Form]:
        return [self.form(each) for each in quantities]

    def sizes(self, value: Value) -> list[Form]:
        """Of a value with a rank."""
        assert isinstance(value.type, ShapedType)
        return [self.form(Size(value, axis)) for axis in range(value.type.rank)]

    def truth(self, value: Value) -> Formula:
        form = self.form(value)
        found = self._stated_truth(value)
        return less(form, 0) if found is None else found  # true reads as -1

    def _stated_truth(self, value: Value) -> Formula | None:
        if value in self._forms or self._outer is None:
            return self._truths.get(value)
        return self._outer[0]._stated_truth(value)

    @contextmanager
    def perhaps(self) -> Iterator[None]:
        """For reading ops that may never run, so that nothing follows from their being defined."""
        self._doubts += 1
        try:
            yield
        finally:
            self._doubts -= 1

    def vscale(self) -> Form:
        return self.once("vscale", lambda: unknown([Form(1)], name="vscale"))

    def undecidable(self) -> Formula:
        """A statement that hangs on data, and so can be neither proved nor refuted."""
        return unknown(is_exact=False)

    def define(self, quantity: Value | Size, form: Form) -> None:
        self._forms[quantity] = form

    def _opaque(self, quantity: Value | Size) -> Form:
        value = quantity.value if isinstance(quantity, Size) else quantity
        lowers, uppers = [Form(0)] if isinstance(quantity, Size) else [], []
        if self.is_thorough and isinstance(value.type, IntegerType) and value.type.width:
            half = 1 << (value.type.width - 1)
            lowers, uppers = [Form(-half)], [Form(half - 1)]
        if not (self.is_thorough and is_function_argument(value)):
            return unknown(lowers, uppers, is_exact=False)
        axis = f"dimension {quantity.axis} of " if isinstance(quantity, Size) else ""
        function = _owner(value)
        assert function
        name = f"{axis}argument {value.index} of @{symbol_name(function)}"
        return unknown(lowers, uppers, name=name)

    def _read(self, quantity: Value | Size) -> Form | None:
        if isinstance(quantity, Size):
            return self._size(*quantity)
        if (known := constant_int(quantity)) is not None:
            return Form(known)
        owner = _owner(quantity)
        model = ValueBounds.of(quantity.op) if quantity.type is I1 else None
        if model and (test := model.truth(self, quantity)) is not None:
            if weight(test) <= _MOST_WEIGHT:
                self._truths[quantity] = test
            return chosen([(test, Form(-1)), (negation(test), Form(0))])
        if quantity.type is not INDEX and not self.is_thorough:
            return None
        if (model := self._model(owner)) and (found := model.value(self, quantity)):
            return found
        if not quantity.op and (loop := LoopLike.of(owner)):
            for each in loop.ranges() or ():
                if each.variable is quantity:
                    return self._induction_variable(each)
        return self._merged(quantity, lambda each: each)

    def _size(self, value: Value, axis: int) -> Form | None:
        if not isinstance(value.type, ShapedType):
            return None
        if value.type.shape[axis] != DYNAMIC:
            return Form(value.type.shape[axis])
        if (model := self._model(_owner(value))) and (found := model.size(self, value, axis)):
            return found
        if isinstance(op := value.op, DestinationStyle) and len(op.inits) == len(op.results):
            return self.form(Size(op.inits[value.index], axis))
        if self.is_thorough and op and Elementwise in op.traits:
            shaped = [each for each in op.operands if isinstance(each.type, ShapedType)]
            return self.form(Size(shaped[0], axis)) if shaped else None
        return self._merged(value, lambda each: Size(each, axis))

    def _model(self, op: Operation | None) -> ValueBounds | None:
        model = ValueBounds.of(op)
        return model if model and (self.is_thorough or not model.is_beyond_mlir) else None

    # Control flow.

    def limits(self, loop: LoopRange) -> tuple[list[Form], list[Form]] | None:
        """Its lower and its upper bounds, unless they are unsigned and may read as negative."""
        lowers, uppers = self.results(*loop.lower), self.results(*loop.upper)
        is_known = not loop.is_unsigned or all(map(is_never_negative, (*lowers, *uppers)))
        return (lowers, uppers) if is_known else None

    def _induction_variable(self, loop: LoopRange) -> Form | None:
        if (limits := self.limits(loop)) is None:
            return None
        (lowers, ends), step = limits, constant_int(loop.step)
        if len(lowers) == 1 and step and step > 1:
            most_steps = [self.quotient(end - lowers[0] - 1, step) for end in ends]
            return lowers[0] + unknown([Form(0)], most_steps) * step
        variable = unknown(lowers, [end - 1 for end in ends], is_exact=step == 1)
        if self.is_thorough and step is None and len(lowers) == 1:
            stride = self.form(loop.step)
            if loop.is_unsigned and not is_never_negative(stride):
                return variable
            covered = self.combine("*", unknown([Form(0)]), stride)
            variable.newest.is_exact = True
            variable.newest.definition = all_of(
                [at_most(1, stride), equal(variable, lowers[0] + covered)]
            )
        return variable

    def _merged(self, value: Value, measure: Measure) -> Form | None:
        owner = _owner(value)
        if isinstance(owner, ForLoop) and (value.op or value.index):
            return self._carried(owner, value.index if value.op else value.index - 1, measure)
        branch = RegionBranch.of(value.op)
        if branch is None or LoopLike.of(owner):
            return None
        with self.perhaps():
            options = self.forms([measure(each) for each in branch.sources(value)])
            guards = self._guards(branch, value) if self.is_thorough else []
        if options and len(guards) == len(options):
            return chosen([*zip(guards, options, strict=True)], is_exact=False)
        return unknown(choices=options, is_exact=False) if options else None

    def _guards(self, branch: RegionBranch, value: Value) -> list[Formula]:
        """For each source of a result, when the region that yields it runs."""
        model = self._model(value.op)
        blocks = [edge.origin.block for edge in branch.edges() if value in edge.inputs]
        regions = [b.region for b in blocks if b and b.region and b.parent is value.op]
        found = [model.entering(self, region) for region in regions if model]
        return [each for each in found if each is not None]

    def _carried(self, loop: ForLoop, number: int, measure: Measure) -> Form | None:
        """The initial form, if an iteration that starts with it also ends with it."""
        initial, carried = self.form(measure(loop.inits[number])), measure(loop.iter_args[number])
        # A failure forgets all that it read, so each loop of a chain would double the work.
        if self._varying.get(carried, _MOST_DEPTH + 1) <= self._depth:
            return None
        settled = self._forms, self._truths
        self._forms = self._forms | {carried: initial}
        self._truths = self._truths.copy()
        with self.perhaps():
            if self.form(measure(loop.yielded[number])) == initial:
                return initial
        self._forms, self._truths = settled
        self._varying[carried] = self._depth
        return None

    # Arithmetic.

    def results(self, map: AffineMap, operands: Sequence[Quantity | Form]) -> list[Form]:
        def read(expr: AffineExpr) -> Form:
            if isinstance(expr, Binary):
                rhs = read(expr.rhs)
                found = self.combine(expr.operator, read(expr.lhs), rhs)
                if rhs.terms and expr.operator not in ("+", "*") and not self._doubts:
                    found.newest.definition = rhs - 1  # or the map is undefined
                return found
            if isinstance(expr, Constant):
                return Form(expr.value)
            assert isinstance(expr, Dim | Symbol)
            operand = operands[expr.position + map.num_dims * isinstance(expr, Symbol)]
            return operand if isinstance(operand, Form) else self.form(operand)

        return [read(result) for result in map.results]

    def least(self, forms: Sequence[Form]) -> Form:
        return self.once(("min", *forms), lambda: unknown((), forms, forms))

    def most(self, forms: Sequence[Form]) -> Form:
        return self.once(("max", *forms), lambda: unknown(forms, (), forms))

    def product(self, factors: Sequence[Form]) -> Form:
        return reduce(lambda lhs, rhs: self.combine("*", lhs, rhs), factors, Form(1))

    def combine(self, operator: Operator, lhs: Form, rhs: Form) -> Form:
        by = rhs.literal
        if operator == "+":
            return lhs + rhs
        if operator == "*" and (by is not None or lhs.literal is not None):
            return rhs * lhs.constant if by is None else lhs * by
        if operator == "*" or by is None or by <= 0:
            key = frozenset((lhs, rhs)) if operator == "*" else (operator, lhs, rhs)
            return self.once(key, lambda: self._nonlinear(operator, lhs, rhs))
        quotient = self.quotient(lhs + (by - 1) if operator == "ceildiv" else lhs, by)
        return lhs - quotient * by if operator == "mod" else quotient

    def _nonlinear(self, operator: Operator, lhs: Form, rhs: Form) -> Form:
        if operator == "mod":
            found = unknown([Form(0)], [rhs - 1])
        else:
            is_natural = self.is_thorough and is_never_negative(lhs) and is_never_negative(rhs)
            found = unknown([Form(0)] if is_natural else [])
        found.newest.operation = operator, lhs, rhs
        return found

    def quotient(self, form: Form, by: int) -> Form:
        if all(factor % by == 0 for _, factor in form.terms):
            terms = tuple([(each, factor // by) for each, factor in form.terms])
            return Form(form.constant // by, terms)
        if self.is_thorough and is_never_negative(form) and at_most(form, by - 1) == TRUE:
            return Form(0)
        part = Fraction(1, by)
        return self.once((form, by), lambda: unknown([(form - (by - 1)) * part], [form * part]))

    def once(self, key: Hashable, make: Callable[[], Form]) -> Form:
        """For an unknown that is the same wherever `key` is, in every run of a loop."""
        if key not in self._derived:
            self._derived[key] = make()
        return self._derived[key]


def chosen(cases: Sequence[tuple[Formula, Form]], *, is_exact: bool = True) -> Form:
    """The form of a case whose formula holds. One of them always does."""
    options = [form for test, form in cases if test != FALSE] or [cases[0][1]]
    found = unknown(choices=options, is_exact=is_exact)
    if found not in options:
        found.newest.definition = any_of(all_of([test, equal(found, form)]) for test, form in cases)
    return found


def is_function_argument(value: Value) -> bool:
    function = _owner(value)
    return isinstance(function, FunctionLike) and value.block is function.body.entry


def _is_literal(quantity: Value | Size) -> bool:
    if isinstance(quantity, Value):
        return constant_int(quantity) is not None
    type = quantity.value.type
    return isinstance(type, ShapedType) and type.shape[quantity.axis] != DYNAMIC


def _owner(value: Value) -> Operation | None:
    return value.op or (value.block.parent if value.block else None)
