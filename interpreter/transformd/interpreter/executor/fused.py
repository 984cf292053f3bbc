"""a * b + c with one rounding."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from transformd.interpreter.executor.elementwise import lift_op
from transformd.interpreter.executor.rules import Run
from transformd.interpreter.executor.values import Array, broadcast_shape
from transformd.ir.core import F64, Operation
from transformd.ir.core.types import element_of

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

_SPLITTER = 2.0**27 + 1
_SAFE = 2.0**450


def fused_multiply_add(op: Operation, machine: Machine) -> Run:
    if machine.is_lenient:
        return lift_op(op, machine, lambda a, b, c: np.where((a == 0) | (b == 0), 0, a * b) + c, 3)
    if machine.is_wide:
        return lift_op(op, machine, lambda a, b, c: a * b + c, 3)
    if element_of(op.results[0].type) is F64:
        return lift_op(op, machine, _of_doubles, 60)
    return lift_op(op, machine, lambda a, b, c: _odd_sum(a.astype(np.float64) * b, c), 12)


def _exact_sum(x: Array, y: Array) -> tuple[Array, Array]:
    """The rounded sum, and what the rounding lost."""
    total = x + y
    from_y = total - x
    return total, (x - (total - from_y)) + (y - from_y)


def _odd_sum(x: Array, y: Array) -> Array:
    """An inexact sum gets an odd last bit, so that rounding it again does no harm."""
    total, lost = map(np.asarray, _exact_sum(x, y))
    must_move = (abs(lost) > 0) & (total.view(np.int64) & 1 == 0)
    return np.where(must_move, np.nextafter(total, np.copysign(np.inf, lost)), total)


def _halves(x: Array) -> tuple[Array, Array]:
    scaled = _SPLITTER * x
    high = scaled - (scaled - x)
    return high, x - high


def _of_doubles(a: Array, b: Array, c: Array) -> Array:
    """The product is split into two doubles. Near the ends of the range, fractions take over."""
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    rest = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
    total, lost = _exact_sum(product, c)
    tail = _odd_sum(lost, rest)
    is_finite = np.isfinite(a) & np.isfinite(b)
    result = np.where(is_finite & ~np.isfinite(c), c, np.where(abs(tail) > 0, total + tail, total))
    is_extreme = abs(c) > _SAFE**2
    for factor in (a, b):
        is_extreme = is_extreme | (abs(factor) > _SAFE) | (abs(factor) < 1 / _SAFE)
    is_extreme &= is_finite & np.isfinite(c) & (a != 0) & (b != 0)
    if is_extreme.any():
        shape = broadcast_shape(a, b, c)
        columns = [np.broadcast_to(each, shape)[is_extreme].tolist() for each in (a, b, c)]
        result[is_extreme] = [*map(_of_fractions, *columns)]
    return result


def _of_fractions(a: float, b: float, c: float) -> float:
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf
