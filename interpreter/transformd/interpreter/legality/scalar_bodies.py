"""Runs the scalar body of a structured op on values of which only some are known."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

from transformd.interpreter.analysis.constants import constant_scalar
from transformd.interpreter.build.rules import create_folded, folder
from transformd.interpreter.legality.finiteness import Finiteness
from transformd.interpreter.legality.scalar_solver import difference
from transformd.interpreter.legality.solver import Solver
from transformd.ir.core import (
    DYNAMIC,
    F32,
    INDEX,
    ArrayAttr,
    Attribute,
    Block,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    IRMapping,
    Operation,
    Type,
    Value,
    constant_of,
    floats,
)
from transformd.ir.dialects import arith, complex, linalg, scf
from transformd.ir.interfaces.reduction import ROUNDS, Combining, accumulation_kind
from transformd.ir.rewrite import Point, Rewriter

Scalar = IntegerAttr | FloatAttr

_ROUNDING = 0.02
"""A smaller relative difference may be rounding alone, even in bf16."""


class Scratch:
    """Copies of an op's body, folded, in a block whose arguments are all that is not known."""

    def __init__(self, op: linalg.Structured, chosen: Sequence[Scalar] = ()) -> None:
        """`chosen` gives values to the first arguments that the block would otherwise get."""
        self.op, self.block, self.rewriter = op, Block(), Rewriter()
        self.rewriter.point = Point.end(self.block)
        self._chosen = iter(chosen)
        self._outer: dict[Value, Value] = {}
        self._padding: set[Value] = set()
        self._added: set[Value] = set()
        """The values of the body that padding feeds, in the iteration that is being run."""
        self._finiteness = Finiteness({}, self._added)

    def free(self, type: Type) -> Value:
        known = next(self._chosen, None) if isinstance(type, _NUMBERS) else None
        return self.constant(known, type) if known else self.block.add_argument(type)

    def constant(self, value: Attribute, type: Type) -> Value:
        kind = complex.Constant if isinstance(value, ArrayAttr) else arith.Constant
        return self.rewriter.insert(kind([], [type], {"value": value})).results[0]

    def inputs(self, fillers: Sequence[Attribute | None] = ()) -> list[Value]:
        """An element of each input: its filler if it has one, else any."""
        found = []
        for argument in self.op.payload.arguments[: self.op.num_inputs]:
            operand = self.op.operands[argument.index]
            if filler := next(iter(fillers[argument.index :]), None):
                found.append(self.constant(filler, argument.type))
                self._padding.add(found[-1])
            elif operand.type is argument.type:
                found.append(self._from_outside(operand))
            else:
                found.append(self.free(argument.type))
        return found

    def inits(self) -> list[Value]:
        return [self.free(each.type) for each in self.op.payload.arguments[self.op.num_inputs :]]

    def run(
        self, inputs: Sequence[Value], inits: Sequence[Value], past: int | None = None
    ) -> list[Value]:
        """What one iteration yields. It lies beyond the end of the loop `past`, if one is given."""
        body = self.op.payload
        values = dict(zip(body.arguments, [*inputs, *inits], strict=True))
        self._added = {each for each in body.arguments if values[each] in self._padding}
        self._finiteness = Finiteness(values, self._added)
        return self._yielded(body, values, past)

    def _yielded(self, block: Block, values: dict[Value, Value], past: int | None) -> list[Value]:
        def known(value: Value) -> Value:
            return values.get(value) or self._from_outside(value)

        for inner in block.without_terminator():
            if isinstance(inner, linalg.Index):
                results = [self._index(inner.dim, is_past=inner.dim == past)]
            elif isinstance(inner, scf.If) and inner.results:
                arms = [self._yielded(region.entry, values, past) for region in inner.regions]
                choose = partial(create_folded, self.rewriter, arith.Select)
                results = [
                    choose(condition=known(inner.condition), true_value=yes, false_value=no)
                    for yes, no in zip(*arms, strict=True)
                ]
            elif inner.regions or inner.effects():
                results = [self.free(type) for type in inner.result_types]
            else:
                results = self.apply(inner, [known(each) for each in inner.operands])
            values.update(zip(inner.results, results, strict=True))
            is_past = isinstance(inner, linalg.Index) and inner.dim == past
            if is_past or any(not self._added.isdisjoint(op.operands) for op in inner.walk()):
                self._added.update(inner.results)
        return [known(each) for each in block.terminator.operands]

    def _index(self, loop: int, *, is_past: bool) -> Value:
        least = max(self.op.static_loop_ranges[loop], 0) if is_past else 0
        bound = self.constant(IntegerAttr(least, INDEX), INDEX)
        return create_folded(self.rewriter, arith.MaxSI, lhs=self.free(INDEX), rhs=bound)

    def _from_outside(self, value: Value) -> Value:
        if value not in self._outer:
            known = constant_scalar(value)
            is_scalar = known is not None and known.type is value.type
            self._outer[value] = (
                self.constant(known, value.type) if known and is_scalar else self.free(value.type)
            )
        return self._outer[value]

    def apply(self, op: Operation, operands: list[Value]) -> list[Value]:
        results = folder.insert_folded(self.rewriter, IRMapping().clone(op, operands))
        if len(results) == 1 and constant_of(results[0]) is None:
            results = [self._in_f32(op, operands) or self._by_law(op, operands) or results[0]]
        if not self._padding.isdisjoint(operands):
            self._padding.update(each for each in results if constant_of(each))
        return results

    def _in_f32(self, op: Operation, operands: list[Value]) -> Value | None:
        """Folds leave narrow floats, and conversions that round, to run time."""
        known, type = [constant_of(each) for each in operands], op.results[0].type
        numbers = [each.value for each in known if isinstance(each, FloatAttr)]
        if not known or len(numbers) < len(known) or not isinstance(type, FloatType):
            return None
        if accumulation_kind(op, 0) != ROUNDS:
            if type.width >= F32.width or set(op.operand_types) != {type}:
                return None
            wide = [self.constant(FloatAttr.of(each, F32), F32) for each in numbers]
            [result] = folder.insert_folded(self.rewriter, IRMapping().clone(op, wide, [F32]))
            if not isinstance(found := constant_of(result), FloatAttr):
                return None
            numbers = [found.value]
        is_held = type.specials == "ieee" or abs(numbers[0]) <= floats.largest(type)
        return self.constant(FloatAttr.of(numbers[0], type), type) if is_held else None

    def _by_law(self, op: Operation, operands: list[Value]) -> Value | None:
        """What "the same" allows beyond folds: the two zeros are one, and so on."""
        known = [constant_of(each) for each in operands]
        is_padded_zero = [v in self._padding and is_zero(constant_of(v)) for v in operands]

        def cancels(factors: Sequence[int]) -> bool:
            is_finite = (self._finiteness.is_finite(op.operands[n]) for n in factors)
            return any(is_padded_zero[n] for n in factors) and all(is_finite)

        combining = Combining.of(op)
        is_product = (combining and combining.kind == "mul") or isinstance(op, complex.Mul)
        if is_product and cancels(range(len(operands))):
            return operands[is_padded_zero.index(True)]
        for at, value in enumerate(operands):
            kind, terms = accumulation_kind(op, at), [n for n in range(len(known)) if n != at]
            if kind == "add" and len(terms) == 1 and is_zero(known[terms[0]]):
                return value
            if kind == "add" and len(terms) == 2 and cancels(terms):
                return value
            term = known[terms[0]] if len(terms) == 1 else None
            if term and combining and term is combining.neutral():  # as its flags have it
                return value
            if isinstance(term, FloatAttr) and term.value == _NEUTRAL_INFINITIES.get(kind or ""):
                return value
        return None


_NUMBERS = IntegerType | IndexType | FloatType
_NEUTRAL_INFINITIES = {"maxnumf": -math.inf, "minnumf": math.inf}


def is_transparent(op: linalg.Structured) -> bool:
    """Whether a scratch block follows all of its body, so that what it finds can really happen."""
    is_placed = not op.has_index_semantics or DYNAMIC not in op.static_loop_ranges
    return is_placed and not any(each.regions or each.effects() for each in op.payload)


def is_zero(value: Attribute | None) -> bool:
    if isinstance(value, ArrayAttr):
        return all(map(is_zero, value.elements))
    return isinstance(value, IntegerAttr | FloatAttr) and value.value == 0


def differ(first: Value, second: Value, rounding: float = 0.0) -> tuple[str, str] | None:
    """The two numbers, if both are known and are not the same."""
    one, other = constant_of(first), constant_of(second)
    if not (isinstance(one, Scalar) and isinstance(other, Scalar)) or one is other:
        return None
    if isinstance(one, FloatAttr) and (
        math.isclose(one.value, other.value, rel_tol=rounding)
        or (math.isnan(one.value) and math.isnan(other.value))
    ):
        return None
    return f"{one.value:g}", f"{other.value:g}"


def trials(types: Sequence[Type], *, is_plain: bool = False) -> Iterator[list[Scalar]]:
    """Values for the free arguments of a scratch block, the plainest first."""
    columns = [_samples(type, is_plain) for type in types if isinstance(type, _NUMBERS)]
    count = max(map(len, columns), default=1)
    for stride in range(count):
        for start in range(count):
            yield [row[(start + stride * at) % len(row)] for at, row in enumerate(columns)]


def _samples(type: IntegerType | IndexType | FloatType, is_plain: bool) -> list[Scalar]:
    if isinstance(type, FloatType):
        numbers = [-1.0, 1.0, 2.0, 0.5, -4.0]
        if not is_plain:
            numbers += [
                0.0,
                largest := float(min(floats.largest(type), Fraction(10**308))),
                -largest,
            ]
            numbers += [math.inf, -math.inf, math.nan] if type.specials == "ieee" else []
        return [FloatAttr.of(each, type) for each in numbers]
    half = 1 << max(type.width - 1, 0)
    return [IntegerAttr(each, type) for each in (-1, 1, 2, 5, -7, 0, half - 1, -half)]


def _in_both_orders(scratch: Scratch) -> list[list[Value]]:
    """The inits after two iterations, and after the same two the other way round."""
    start, one, other = scratch.inits(), scratch.inputs(), scratch.inputs()
    return [scratch.run(b, scratch.run(a, start)) for a, b in ((one, other), (other, one))]


def order_witness(op: linalg.Structured, number: int) -> str | None:
    """Values on which two iterations leave init `number` otherwise when they trade places."""
    if op.has_index_semantics or not is_transparent(op):
        return None
    _in_both_orders(scratch := Scratch(op))
    for chosen in trials(scratch.block.argument_types, is_plain=True):
        first, second = (
            end[number - op.num_inputs] for end in _in_both_orders(Scratch(op, chosen))
        )
        if found := differ(first, second, _ROUNDING):
            return "on some values that gives {1} for {0}".format(*found)
    return None


def commutes(op: linalg.Structured, solver: Solver) -> bool:
    """Whether any two iterations may trade places, to the bit, as for a maximum by `select`."""
    if op.has_index_semantics or len(set(op.maps[op.num_inputs :])) > 1:
        return False
    pairs = zip(*_in_both_orders(scratch := Scratch(op)), strict=True)
    return all(difference(solver, scratch.block, *pair) == "impossible" for pair in pairs)
