"""Whether what a body computes from padding stays finite, so that a padded zero cancels it.

A float is known by its classes: a sign, an infinity, or NaN. An op is folded on a few numbers of
each class, which include 0 and 1 with either sign, where the functions have their poles.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence, Set
from itertools import product
from typing import Literal

from transformd.interpreter.build.rules import folder
from transformd.ir.core import (
    F64,
    ArrayAttr,
    Attribute,
    Block,
    ComplexType,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IRMapping,
    Operation,
    Type,
    Value,
    constant_of,
)
from transformd.ir.dialects import arith, complex, scf
from transformd.ir.interfaces.reduction import ROUNDS, accumulation_kind
from transformd.ir.rewrite import Point, Rewriter

_Class = Literal["-inf", "negative", "zero", "positive", "inf", "nan"]
_SAMPLES: dict[_Class, tuple[float, ...]] = {
    "-inf": (-math.inf,),
    "negative": (-1000.0, -1.0, -0.5),
    "zero": (0.0, -0.0),
    "positive": (0.5, 1.0, 1000.0),
    "inf": (math.inf,),
    "nan": (math.nan,),
}
_ANY = frozenset(_SAMPLES)
_FINITE = frozenset[_Class](("negative", "zero", "positive"))
_PolynomialInParts = (
    complex.Add | complex.Sub | complex.Mul | complex.Neg | complex.Conj | complex.Create
)


class Finiteness:
    """For one iteration. `values` has what is known of each, and `added` those that padding feeds.

    The others are the payload's own data, which is taken to be finite.
    """

    def __init__(self, values: Mapping[Value, Value], added: Set[Value]) -> None:
        self.values, self.added = values, added
        self._known: dict[Value, frozenset[_Class]] = {}

    def is_finite(self, value: Value) -> bool:
        return value not in self.added or self._classes(value) <= _FINITE

    def _classes(self, value: Value) -> frozenset[_Class]:
        if value not in self._known:
            self._known[value] = self._find(value)
        return self._known[value]

    def _constant(self, value: Value) -> Attribute | None:
        return constant_of(self.values.get(value, value))

    def _find(self, value: Value) -> frozenset[_Class]:
        op, known = value.op, self._constant(value)
        parts = known.elements if isinstance(known, ArrayAttr) else [known]
        if numbers := [each.value for each in parts if isinstance(each, FloatAttr)]:
            return frozenset(map(_class_of, numbers))
        if op is None or value not in self.added or not _has_floats(value.type):
            return _FINITE
        if isinstance(op, scf.If):
            return self._union([arm.entry.terminator.operands[value.index] for arm in op.regions])
        if op.regions:
            return _ANY
        sources = [each for each in op.operands if _has_floats(each.type)]
        if isinstance(op, arith.Select) or accumulation_kind(op, 0) == ROUNDS:
            return self._union(sources)
        if not sources or isinstance(op, _PolynomialInParts | complex.Re | complex.Im):
            return _FINITE if self._union(sources) <= _FINITE else _ANY
        return self._folded(op, value.index)

    def _union(self, values: list[Value]) -> frozenset[_Class]:
        return frozenset(each for value in values for each in self._classes(value))

    def _folded(self, op: Operation, number: int) -> frozenset[_Class]:
        columns = [self._samples(each) for each in op.operands]
        if not all(columns):
            return _ANY
        is_added = [each in self.added and isinstance(each.type, FloatType) for each in op.operands]

        def is_fault_of_data(operands: Sequence[Attribute]) -> bool:
            """As with a divisor of 0 that is not padded, on which no real iteration is finite."""
            pairs = list(zip(operands, is_added, strict=True))
            tries = ([n if swaps else own for own, swaps in pairs] for n in _numbers(_FINITE))
            found = [_fold(op, number, each) for each in tries]
            return all(each is not None and each not in _FINITE for each in found)

        classes: set[_Class] = set()
        for operands in product(*columns):
            result = _fold(op, number, operands)
            if result is None:
                return _ANY
            if result in _FINITE or not is_fault_of_data(operands):
                classes.add(result)
        return frozenset(classes) or _ANY

    def _samples(self, value: Value) -> Sequence[Attribute]:
        if isinstance(value.type, FloatType):
            return _numbers(self._classes(value))
        known = self._constant(value)
        return [known] if isinstance(known, IntegerAttr) else []


def _numbers(classes: Set[_Class]) -> list[FloatAttr]:
    return [FloatAttr.of(n, F64) for name in _SAMPLES if name in classes for n in _SAMPLES[name]]


def _fold(op: Operation, number: int, operands: Sequence[Attribute]) -> _Class | None:
    """In `f64`, which every fold takes."""
    rewriter = Rewriter()
    rewriter.point = Point.end(Block())
    values = [
        rewriter.create(arith.Constant, value=each, result=_widened(type)).result
        for each, type in zip(operands, op.operand_types, strict=True)
    ]
    copy = IRMapping().clone(op, values, [*map(_widened, op.result_types)])
    result = constant_of(folder.insert_folded(rewriter, copy)[number])
    return _class_of(result.value) if isinstance(result, FloatAttr) else None


def _has_floats(type: Type) -> bool:
    return isinstance(type, FloatType | ComplexType)


def _widened(type: Type) -> Type:
    return F64 if isinstance(type, FloatType) else type


def _class_of(number: float) -> _Class:
    if math.isnan(number):
        return "nan"
    if math.isinf(number):
        return "inf" if number > 0 else "-inf"
    return "zero" if number == 0 else "positive" if number > 0 else "negative"
