"""Elementary functions and bit counts."""

from __future__ import annotations

import math
from functools import partial as bind
from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.elementwise import (
    Formula,
    lift_each,
    lift_op,
    unsigned,
    width_of,
)
from transformd.interpreter.executor.fused import fused_multiply_add
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.values import Array, Datum, partial
from transformd.ir.core import FloatType, Operation
from transformd.ir.core.types import element_of

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

_AS_IN_NUMPY = (
    *("acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "ceil", "copysign"),
    *("cos", "cosh", "exp", "exp2", "expm1", "floor", "isfinite", "isinf", "isnan", "log"),
    *("log10", "log1p", "log2", "sin", "sinh", "sqrt", "tan", "tanh", "trunc"),
)


_FLOAT: dict[str, Formula] = {
    **{name: getattr(np, name) for name in _AS_IN_NUMPY},
    "absf": np.abs,
    "clampf": lambda x, least, most: np.maximum(np.minimum(x, most), least),
    "erf": np.vectorize(math.erf, [np.float64]),
    "erfc": np.vectorize(math.erfc, [np.float64]),
    "fpowi": np.power,
    "powf": np.float_power,  # `power` takes a square root for 0.5, which differs at -inf
    "round": lambda x: np.where(abs(x - np.trunc(x)) == 0.5, x + np.copysign(0.5, x), np.rint(x)),
    "roundeven": np.rint,
    "rsqrt": lambda x: 1 / np.sqrt(x),
}
_EFFORT = {"erf": 120, "erfc": 120, "powf": 20, "fpowi": 20}


def _leading_zeros(width: int, x: Array) -> Array:
    bits = unsigned(x, width)
    for shift in (1, 2, 4, 8, 16, 32):
        bits = bits | bits >> np.uint64(shift)
    return width - np.bitwise_count(bits).astype(np.int64)


def _integer_power(width: int, x: Array, y: Array) -> Datum:
    inverse = np.where(abs(x) == 1, np.where(y & 1, x, 1), 0)
    return partial(np.where(y < 0, inverse, np.power(x, np.maximum(y, 0))), (x == 0) & (y < 0))


_INTEGER: dict[str, Formula] = {
    "absi": lambda width, x: abs(x),
    "ctlz": _leading_zeros,
    "cttz": lambda width, x: np.bitwise_count(unsigned(~x & (x - 1), width)).astype(np.int64),
    "ctpop": lambda width, x: np.bitwise_count(unsigned(x, width)).astype(np.int64),
    "ipowi": _integer_power,
}


@rule(*(f"math.{name}" for name in _FLOAT), pointwise=True)
def on_floats(op: Operation, machine: Machine) -> Run:
    name = op.name.removeprefix("math.")
    return lift_op(op, machine, _FLOAT[name], _EFFORT.get(name, 4))


@rule(*(f"math.{name}" for name in _INTEGER), pointwise=True)
def on_integers(op: Operation, machine: Machine) -> Run:
    formula = _INTEGER[op.name.removeprefix("math.")]
    return lift_op(op, machine, bind(formula, width_of(op.results[0].type)), 10)


@rule("math.fma", pointwise=True)
def fma(op: Operation, machine: Machine) -> Run:
    return fused_multiply_add(op, machine)


@rule("math.isnormal", pointwise=True)
def is_normal(op: Operation, machine: Machine) -> Run:
    element = element_of(op.operands[0].type)
    assert isinstance(element, FloatType)
    least = 2.0 ** (1 - element.bias)
    return lift_op(op, machine, lambda x: np.isfinite(x) & (abs(x) >= least))


@rule("math.sincos", pointwise=True)
def sincos(op: Operation, machine: Machine) -> Run:
    return lift_each(op, machine, np.sin, np.cos)
