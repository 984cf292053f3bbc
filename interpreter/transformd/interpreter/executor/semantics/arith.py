"""Integer and float arithmetic."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial as bind
from typing import TYPE_CHECKING, Any

import numpy as np

from transformd.interpreter.executor.constants import constant, from_bits, to_bits
from transformd.interpreter.executor.elementwise import (
    Formula,
    lift,
    lift_each,
    lift_op,
    unsigned,
    width_of,
    wrap,
)
from transformd.interpreter.executor.faults import CannotRun, Fault
from transformd.interpreter.executor.meter import SCALAR_OP
from transformd.interpreter.executor.rules import Run, rule
from transformd.interpreter.executor.values import (
    Array,
    Datum,
    Partial,
    broadcast_size,
    choose,
    data_of,
    mask_of,
    native_dtype,
    partial,
    require_shape,
)
from transformd.ir.core import I1, INDEX, Operation, Type
from transformd.ir.core.types import element_of
from transformd.ir.dialects import arith

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine


def _divisor(y: Array) -> Array:
    if not y.all():
        raise Fault("divides by zero")
    return y


def _signed_divisor(width: int, x: Array, y: Array) -> Array:
    if np.any((y == -1) & (x == -1 << (width - 1))):
        raise Fault("overflows in a signed division")
    return _divisor(y)


def _on_unsigned(formula: Formula) -> Formula:
    return lambda width, x, y: formula(unsigned(x, width), unsigned(y, width))


def _shift(formula: Formula) -> Formula:
    """A shift by the width or more is poison."""
    return lambda width, x, y: partial(formula(width, x, y & 63), unsigned(y, width) >= width)


INTEGER: dict[str, Formula] = {
    "addi": lambda width, x, y: x + y,
    "subi": lambda width, x, y: x - y,
    "muli": lambda width, x, y: x * y,
    "andi": lambda width, x, y: x & y,
    "ori": lambda width, x, y: x | y,
    "xori": lambda width, x, y: x ^ y,
    "maxsi": lambda width, x, y: np.maximum(x, y),
    "minsi": lambda width, x, y: np.minimum(x, y),
    "maxui": _on_unsigned(np.maximum),
    "minui": _on_unsigned(np.minimum),
    "divsi": lambda width, x, y: (x - np.fmod(x, _signed_divisor(width, x, y))) // y,
    "floordivsi": lambda width, x, y: x // _signed_divisor(width, x, y),
    "ceildivsi": lambda width, x, y: x // _signed_divisor(width, x, y) + (x % y != 0),
    "remsi": lambda width, x, y: np.fmod(x, _divisor(y)),
    "divui": _on_unsigned(lambda x, y: x // _divisor(y)),
    "ceildivui": _on_unsigned(lambda x, y: x // _divisor(y) + (x % y != 0)),
    "remui": _on_unsigned(lambda x, y: x % _divisor(y)),
    "shli": _shift(lambda width, x, y: x << y),
    "shrsi": _shift(lambda width, x, y: x >> y),
    "shrui": _shift(lambda width, x, y: unsigned(x, width) >> y.astype(np.uint64)),
}
# The same on unbounded integers. These serve loop indices, and tell where a result overflows.
_UNBOUNDED: dict[str, Callable[[Any, Any], Any]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "shli": lambda x, y: x << (y & 63),
}
_ON_NATURALS: dict[str, Callable[[int, int], int]] = {
    **{name: _UNBOUNDED[name] for name in ("addi", "subi", "muli")},
    **dict.fromkeys(("maxsi", "maxui"), max),
    **dict.fromkeys(("minsi", "minui"), min),
    **dict.fromkeys(("divsi", "divui", "floordivsi"), lambda x, y: x // y if y else -1),
    **dict.fromkeys(("remsi", "remui"), lambda x, y: x % y if y else -1),
}


def _extreme(pick: Formula, prefers_negative_zero: bool) -> Formula:
    return lambda x, y: np.where(
        x == y, np.where(np.signbit(x) == prefers_negative_zero, x, y), pick(x, y)
    )


FLOAT: dict[str, Formula] = {
    "addf": np.add,
    "subf": np.subtract,
    "mulf": np.multiply,
    "divf": np.divide,
    "remf": np.fmod,
    "negf": np.negative,
    "maximumf": _extreme(np.maximum, False),
    "minimumf": _extreme(np.minimum, True),
    "maxnumf": np.fmax,
    "minnumf": np.fmin,
}
LENIENT: dict[str, Formula] = {
    "mulf": lambda x, y: np.where((x == 0) | (y == 0), 0, x * y),
    "maxnumf": lambda x, y: np.fmax(np.fmax(x, y), -np.inf),
    "minnumf": lambda x, y: np.fmin(np.fmin(x, y), np.inf),
}
"""Under these, an added zero factor or neutral infinity changes nothing, even beside a NaN."""
_EFFORT = {"remf": 20, "maximumf": 4, "minimumf": 4}
_ORDERS: dict[str, Formula] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}


def _on_floats(machine: Machine, name: str) -> Formula:
    return LENIENT[name] if machine.is_lenient and name in LENIENT else FLOAT[name]


def binary(machine: Machine, name: str, type: Type) -> Run:
    """The op of that name, with no flags."""
    if name in FLOAT:
        return lift(machine, _on_floats(machine, name), (type, type), type, _EFFORT.get(name, 1))
    general = lift(machine, bind(INTEGER[name], width_of(type)), (type, type), type, 2)
    return _with_shortcut(machine, name, general) if type is INDEX else general


def _with_shortcut(machine: Machine, name: str, general: Run) -> Run:
    """Natural numbers need no NumPy."""
    quick, charge = _ON_NATURALS.get(name), machine.meter.charge

    def run(x: Datum, y: Datum) -> Datum:
        is_plain = quick and type(x) is int is type(y) and x >= 0 <= y
        if is_plain and 0 <= (result := quick(x, y)) < 1 << 63:  # type: ignore[misc]
            return result
        charge(5 * SCALAR_OP)
        return general(x, y)

    return run


def _overflows(exact: Formula, flags: frozenset[str], source: int, width: int, *xs: Array) -> Array:
    """Where a result that is promised to fit `width` bits does not."""
    found: Array = False
    if "nsw" in flags:
        result = exact(*(x.astype(object) for x in xs))
        found = found | (result < -1 << (width - 1)) | (result >= 1 << (width - 1))
    if "nuw" in flags:
        result = exact(*(np.asarray(unsigned(x, source)).astype(object) for x in xs))
        found = found | (result < 0) | (result >= 1 << width)
    return np.asarray(found, bool)


def _is_inexact(name: str, width: int, x: Array, y: Array) -> Array:
    if name.startswith("div"):
        return INTEGER[name.replace("div", "rem")](width, x, y) != 0
    return x >> (y & 63) << (y & 63) != x


@rule(*(f"arith.{name}" for name in INTEGER), cost=SCALAR_OP, pointwise=True)
def integer_binary(op: Operation, machine: Machine) -> Run:
    name, type = op.name.removeprefix("arith."), op.results[0].type
    width, flags = width_of(type), frozenset(getattr(op, "overflow_flags", ())) - {"none"}
    is_exact = getattr(op, "is_exact", False)

    def flagged(x: Array, y: Array) -> Datum:
        result = INTEGER[name](width, x, y)
        if is_exact:
            poison = _is_inexact(name, width, x, y)
        else:
            poison = _overflows(_UNBOUNDED[name], flags, width, width, x, y)
        return partial(data_of(result), mask_of(result) | poison)

    run = lift_op(op, machine, flagged, 60) if flags or is_exact else binary(machine, name, type)
    if type is INDEX:
        return _with_shortcut(machine, name, run) if flags else run
    charge = machine.meter.charge

    def charged(x: Datum, y: Datum) -> Datum:
        charge(6 * SCALAR_OP)
        return run(x, y)

    return charged


@rule(*(f"arith.{name}" for name in FLOAT), pointwise=True)
def float_arithmetic(op: Operation, machine: Machine) -> Run:
    name = op.name.removeprefix("arith.")
    return lift_op(op, machine, _on_floats(machine, name), _EFFORT.get(name, 1))


@rule(arith.Constant, cost=100, pointwise=True)
def constant_op(op: arith.Constant, machine: Machine) -> Run:
    value = constant(machine, op.attributes["value"])
    return lambda: value


def compare_integers(op: Operation, machine: Machine, predicate: str) -> Run:
    order, width = _ORDERS[predicate[-2:]], width_of(op.operands[0].type)
    formula = bind(_on_unsigned(order), width) if predicate[0] == "u" else order
    general = lift_op(op, machine, formula)
    return lambda x, y: (
        np.bool_(order(x, y)) if type(x) is int is type(y) and x >= 0 <= y else general(x, y)
    )


@rule(arith.CmpI, pointwise=True)
def cmpi(op: arith.CmpI, machine: Machine) -> Run:
    return compare_integers(op, machine, op.predicate)


@rule(arith.CmpF, pointwise=True)
def cmpf(op: arith.CmpF, machine: Machine) -> Run:
    predicate = op.predicate
    order = _ORDERS.get(predicate[1:], lambda x, y: predicate in ("true", "ord"))
    if_unordered = predicate == "true" or predicate[0] == "u"
    return lift_op(
        op, machine, lambda x, y: np.where(np.isnan(x) | np.isnan(y), if_unordered, order(x, y))
    )


@rule(arith.Select, pointwise=True)
def select(op: arith.Select, machine: Machine) -> Run:
    is_whole = op.condition.type is I1 and element_of(op.result.type) is not op.result.type
    is_shaped = op.condition.type is not I1

    def run(condition: Datum, x: Datum, y: Datum) -> Datum:
        if is_whole or not (np.ndim(data_of(condition)) or isinstance(condition, Partial)):
            return x if condition else y
        if is_shaped:
            require_shape(x.shape, condition.shape)
            require_shape(y.shape, condition.shape)
        machine.meter.allocate(op, broadcast_size(*map(data_of, (condition, x, y))), effort=4)
        return choose(condition, x, y)

    return run


def _to_integer(x: Array, least: int, end: int) -> Datum:
    whole = np.trunc(x.astype(np.float64))
    fits = (whole >= float(least)) & (whole < float(end))
    return partial(np.where(fits, whole, 0).astype(np.int64 if least else np.uint64), ~fits)


def _keep(source: int, width: int, x: Array) -> Array:
    return x


def _zero_extend(source: int, width: int, x: Array) -> Array:
    return unsigned(x, source)


CASTS: dict[str, Formula] = {
    **dict.fromkeys(("extsi", "index_cast", "sitofp", "extf"), _keep),
    **dict.fromkeys(("extui", "index_castui", "uitofp"), _zero_extend),
    "fptosi": lambda source, width, x: _to_integer(x, -1 << (width - 1), 1 << (width - 1)),
    "fptoui": lambda source, width, x: _to_integer(x, 0, 1 << width),
}


def cast(machine: Machine, name: str, source: Type, target: Type) -> Run:
    return lift(machine, bind(CASTS[name], width_of(source), width_of(target)), [source], target)


@rule(*(f"arith.{name}" for name in CASTS), pointwise=True)
def convert(op: Operation, machine: Machine) -> Run:
    return cast(machine, op.name.removeprefix("arith."), op.operands[0].type, op.results[0].type)


@rule(arith.TruncI, pointwise=True)
def trunci(op: arith.TruncI, machine: Machine) -> Run:
    widths, flags = (width_of(op.input.type), width_of(op.result.type)), op.overflow_flags
    return lift_op(op, machine, lambda x: partial(x, _overflows(lambda n: n, flags, *widths, x)))


def _narrow(x: Array, type: Type, mode: str | None) -> Array:
    dtype = native_dtype(element_of(type))
    nearest = x.astype(dtype)
    if mode in (None, "to_nearest_even"):
        return nearest
    exact, near = x.astype(np.float64), nearest.astype(np.float64)
    beyond = np.where(near < exact, np.inf, -np.inf).astype(dtype)
    other = np.where(near == exact, nearest, np.nextafter(nearest, beyond))
    far = other.astype(np.float64)
    takes_other = {
        "downward": far < near,
        "upward": far > near,
        "toward_zero": abs(far) < abs(near),
        "to_nearest_away": (abs(far - exact) == abs(near - exact)) & (abs(far) > abs(near)),
    }
    return np.where(takes_other[str(mode)], other, nearest)


@rule(arith.TruncF, pointwise=True)
def truncf(op: arith.TruncF, machine: Machine) -> Run:
    machine.has_narrowed = True
    return lift_op(op, machine, bind(_narrow, type=op.result.type, mode=op.roundingmode))


def _power_of_two(scale: Array) -> Array:
    """A scale counts only for its exponent."""
    return np.exp2(np.floor(np.log2(abs(scale))))


@rule(arith.ScalingExtF, pointwise=True)
def scaling_extf(op: arith.ScalingExtF, machine: Machine) -> Run:
    return lift_op(op, machine, lambda x, scale: x * _power_of_two(scale), 20)


@rule(arith.ScalingTruncF, pointwise=True)
def scaling_truncf(op: arith.ScalingTruncF, machine: Machine) -> Run:
    type, mode, machine.has_narrowed = op.result.type, op.roundingmode, True
    return lift_op(op, machine, lambda x, scale: _narrow(x / _power_of_two(scale), type, mode), 20)


@rule("arith.bitcast", "tensor.bitcast", "complex.bitcast", pointwise=True)
def bitcast(op: Operation, machine: Machine) -> Run:
    source, target = op.operands[0].type, op.results[0].type
    if max(native_dtype(element_of(type)).itemsize for type in (source, target)) > 8:
        raise CannotRun("casts more than 64 bits")

    def run(x: Datum) -> Datum:
        machine.meter.allocate(op, np.size(x), 8, 2)
        return partial(from_bits(machine, to_bits(data_of(x), source), target), mask_of(x))

    return run


@rule(arith.AddUIExtended, pointwise=True)
def add_extended(op: arith.AddUIExtended, machine: Machine) -> Run:
    width = width_of(op.lhs.type)
    return lift_each(op, machine, np.add, lambda x, y: unsigned(x + y, width) < unsigned(x, width))


@rule(arith.MulSIExtended, arith.MulUIExtended, pointwise=True)
def multiply_extended(op: Operation, machine: Machine) -> Run:
    width, is_signed = width_of(op.operands[0].type), isinstance(op, arith.MulSIExtended)

    def high(*factors: Array) -> Array:
        x, y = (np.asarray(n if is_signed else unsigned(n, width)).astype(object) for n in factors)
        return wrap(np.asarray((x * y >> width) % (1 << 64), np.uint64), width)

    return lift_each(op, machine, np.multiply, high)
