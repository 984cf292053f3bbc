"""Lifts a function of scalars to the constants that an op takes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import repeat

from transformd.interpreter.analysis.constants import constant_scalar, is_poison
from transformd.ir.core import (
    Attribute,
    DenseElementsAttr,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    Operation,
    ShapedType,
    Type,
    Value,
    constant_of,
    element_of,
)
from transformd.ir.core.elements import Scalar, scalar_of
from transformd.ir.dialects import arith, ub
from transformd.ir.rewrite import Builder


def scalar_type(value: Value) -> Scalar:
    return scalar_of(element_of(value.type))


def float_type(value: Value) -> FloatType:
    type = element_of(value.type)
    assert isinstance(type, FloatType)
    return type


def width_of(value: Value) -> int:
    return scalar_type(value).width


def is_integer(value: Value, number: int) -> bool:
    """Whether `value` is a constant that has the bits of `number` in every element."""
    found = constant_scalar(value)
    return isinstance(found, IntegerAttr) and found is IntegerAttr(number, found.type)


def filled(type: Type, bits: int) -> Attribute | None:
    """The constant with `bits` in every element. A dynamic shape has none."""
    if isinstance(type, ShapedType) and type.is_static:
        return DenseElementsAttr.from_scalars(type, [bits])
    if isinstance(type, FloatType):
        return FloatAttr(bits, type)
    return IntegerAttr(bits, type) if isinstance(type, IntegerType | IndexType) else None


def create_filled(builder: Builder, type: Type, bits: int) -> Value:
    return builder.create(arith.Constant, value=filled(type, bits), result=type).result


def may_evaluate(op: Operation) -> bool:
    """False if `evaluate` is sure to decline, which spares building its `compute`."""
    constants = [constant_of(value) for value in op.operands]
    return None not in constants or ub.POISON in constants


def evaluate(
    op: Operation, compute: Callable[..., int | None], result: int = 0
) -> Attribute | None:
    """A result of `op`, if an operand is poison or all are constants.

    `compute` maps the unsigned bits of one element of each operand to the result's, or declines.
    """
    constants = []
    for value in op.operands:
        if is_poison(value):
            return ub.POISON
        constants.append(constant_of(value))
    return None if None in constants else map_elements(op.results[result].type, constants, compute)


def map_elements(
    type: Type, constants: Sequence[Attribute | None], compute: Callable[..., int | None]
) -> Attribute | None:
    columns = [column for each in constants if (column := _stored_bits(each))]
    if len(columns) < len(constants):
        return None
    count = max(map(len, columns))
    rows = [column if len(column) == count else repeat(column[0], count) for column in columns]
    results = []
    for bits in map(lru_cache(1 << 16)(compute) if count > 1 else compute, *rows):
        if bits is None:
            return None
        results.append(bits)
    if count > 1 and isinstance(type, ShapedType):
        return DenseElementsAttr.from_scalars(type, results)
    return filled(type, results[0])


def _stored_bits(constant: Attribute | None) -> list[int]:
    """One entry for a scalar or a splat; none for what cannot be read."""
    if isinstance(constant, DenseElementsAttr):
        mask = (1 << scalar_of(constant.type.element).width) - 1
        return [each & mask for each in constant.scalars()]
    if isinstance(constant, FloatAttr):
        return [constant.bits]
    return [constant.unsigned] if isinstance(constant, IntegerAttr) else []
