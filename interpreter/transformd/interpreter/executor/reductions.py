"""Reductions and contractions over whole arrays. Floats may be added in any order."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from transformd.interpreter.executor.elementwise import loader, storer, working_dtype
from transformd.interpreter.executor.meter import ARRAY_OP, MULTIPLY_ADDS_PER_UNIT
from transformd.interpreter.executor.rules import Run
from transformd.interpreter.executor.semantics.arith import binary
from transformd.interpreter.executor.values import (
    Array,
    Datum,
    Partial,
    Shape,
    data_of,
    expand,
    partial,
    rearrange,
)
from transformd.ir.core import Type

if TYPE_CHECKING:
    from transformd.interpreter.executor.machine import Machine

_ON_FLOATS: dict[str, np.ufunc] = {
    "addf": np.add,
    "mulf": np.multiply,
    "maximumf": np.maximum,
    "minimumf": np.minimum,
    "maxnumf": np.fmax,
    "minnumf": np.fmin,
}
_ON_INTEGERS: dict[str, np.ufunc] = {
    "addi": np.add,
    "muli": np.multiply,
    "andi": np.bitwise_and,
    "ori": np.bitwise_or,
    "xori": np.bitwise_xor,
    "maxsi": np.maximum,
    "minsi": np.minimum,
    # Sign extension keeps the unsigned order of the narrow values.
    "maxui": np.maximum,
    "minui": np.minimum,
}
ASSOCIATIVE = _ON_FLOATS | _ON_INTEGERS
"""By the name of the arith op."""
_ALIASES = {"maxs": "maxsi", "mins": "minsi", "maxu": "maxui", "minu": "minui"}


def combiner_name(machine: Machine, kind: str, type: Type) -> str:
    """The arith op for a vector combining kind or an atomic kind."""
    if kind in ("add", "mul", "and", "or", "xor"):
        return kind + ("i" if machine.dtype(type).kind in "ib" else "f")
    return _ALIASES.get(kind, kind)


def combiner(machine: Machine, kind: str, type: Type) -> Run:
    if kind == "assign":
        return lambda old, new: new
    return binary(machine, combiner_name(machine, kind, type), type)


def neutral(machine: Machine, name: str, type: Type) -> Datum:
    """What leaves the other operand of an associative op as it is."""
    if name in _ON_FLOATS:
        floats = {"addf": -0.0, "mulf": 1.0, "maximumf": -math.inf, "minimumf": math.inf}
        return storer(machine, type)(np.float64(floats.get(name, math.nan)))
    least = -1 << (type.width - 1)  # type: ignore[attr-defined]
    integers = {"muli": 1, "andi": -1, "minui": -1, "maxsi": least, "minsi": ~least}
    return storer(machine, type)(np.int64(integers.get(name, 0)))


def reducer(machine: Machine, name: str, type: Type) -> Callable[[Datum, Shape], Datum]:
    """Reduces the given axes, none of them empty, to size 1."""
    load, store, ufunc = loader(machine, type), storer(machine, type), ASSOCIATIVE[name]

    def run(value: Datum, axes: Shape) -> Datum:
        machine.meter.allocate(run, value.size, effort=3)
        machine.note_reduction(math.prod(value.shape[axis] for axis in axes))
        numbers = load(data_of(value))
        if name.endswith("ui"):
            numbers = numbers.view(np.uint64)
        totals = ufunc.reduce(numbers, axes, keepdims=True)
        if name in ("maximumf", "minimumf") and not totals.all():
            totals = _with_ordered_zeros(totals, numbers, axes, name == "minimumf")
        elif machine.is_lenient and name == "mulf":
            totals = np.where(numbers.all(axes, keepdims=True), totals, 0)
        result = store(totals)
        if isinstance(value, Partial):
            return partial(result, value.undefined.any(axes, keepdims=True))
        return result

    return run


def _with_ordered_zeros(totals: Array, terms: Array, axes: Shape, is_minimum: bool) -> Array:
    """-0 is less than +0, which NumPy's `maximum` and `minimum` ignore."""
    has_winner = ((terms == 0) & (np.signbit(terms) == is_minimum)).any(axes, keepdims=True)
    return np.where(totals == 0, np.where(has_winner == is_minimum, -0.0, 0.0), totals)


class _Plan(NamedTuple):
    """How two factors become a batch of matrices, and their product the result."""

    shapes: tuple[Shape, Shape]
    orders: tuple[Shape, Shape]
    sizes: Shape  # batch, rows, depth, columns
    unfolded: Shape
    back: Shape


@lru_cache(maxsize=512)
def _plan(lhs: Shape, rhs: Shape, extents: Shape, summed: Shape) -> _Plan:
    kept = [axis for axis in range(len(extents)) if axis not in summed]
    batch = [axis for axis in kept if lhs[axis] == rhs[axis]]
    rows = [axis for axis in kept if lhs[axis] > rhs[axis]]
    columns = [axis for axis in kept if lhs[axis] < rhs[axis]]
    left, right = (
        tuple(extents[axis] if axis in summed else size for axis, size in enumerate(shape))
        for shape in (lhs, rhs)
    )
    full = [max(pair) for pair in zip(left, right, strict=True)]
    order = [*batch, *rows, *columns, *summed]
    return _Plan(
        (left, right),
        ((*batch, *rows, *summed, *columns), (*batch, *summed, *columns, *rows)),
        tuple(math.prod(full[axis] for axis in axes) for axes in (batch, rows, summed, columns)),
        tuple(1 if axis in summed else full[axis] for axis in order),
        tuple(map(order.index, range(len(order)))),
    )


def contractor(machine: Machine, type: Type) -> Callable[[Datum, Datum, Shape, Shape], Datum]:
    """Sums the product of two factors over some axes, which are left with size 1.

    Each factor has an axis for each of the extents, of size 1 where it does not vary.
    """
    dtype, meter = machine.dtype(type), machine.meter
    load, store = loader(machine, type), storer(machine, type)
    is_integer = dtype.kind in "ib"
    itemsize = 8 if is_integer else working_dtype(dtype).itemsize

    def run(lhs: Datum, rhs: Datum, extents: Shape, summed: Shape) -> Datum:
        plan = _plan(lhs.shape, rhs.shape, extents, summed)
        batch, rows, depth, columns = plan.sizes
        machine.note_reduction(depth)
        products = batch * rows * depth * columns
        meter.charge(ARRAY_OP + 30 * batch + products * itemsize // 4 // MULTIPLY_ADDS_PER_UNIT)
        meter.allocate(run, batch * (rows * depth + depth * columns + rows * columns), itemsize)
        left = _matrices(expand(lhs, plan.shapes[0]), plan.orders[0], (batch, rows, depth))
        right = _matrices(expand(rhs, plan.shapes[1]), plan.orders[1], (batch, depth, columns))
        x, y = load(data_of(left)), load(data_of(right))
        if machine.is_lenient and dtype.kind != "c" and not is_integer:
            meter.charge(7 * products // MULTIPLY_ADDS_PER_UNIT + 20 * (x.size + y.size))
            product = _lenient_product(x, y)
        elif not is_integer:
            product = x @ y
        elif _magnitude(x) * _magnitude(y) * depth < 2**53:  # exact, and BLAS has no integers
            product = (x.astype(np.float64) @ y.astype(np.float64)).astype(np.int64)
        else:
            meter.charge(2 * products)
            product = x @ y
        result = store(product)
        if Partial in (left.__class__, right.__class__):
            result = partial(result, _any_undefined(left, 2) | _any_undefined(right, 1))
        return rearrange(lambda array: array.reshape(plan.unfolded).transpose(plan.back), result)

    return run


def _lenient_product(x: Array, y: Array) -> Array:
    """A matrix product in which a zero times an infinity or a NaN is zero."""
    if np.isfinite(x).all() and np.isfinite(y).all():
        return x @ y
    signs = [np.sign(np.nan_to_num(each)).astype(np.float32) for each in (x, y)]
    infinite = [sign * np.isinf(each) for sign, each in zip(signs, (x, y), strict=True)]
    count = abs(infinite[0]) @ abs(signs[1]) + abs(signs[0]) @ abs(infinite[1])
    balance = infinite[0] @ signs[1] + signs[0] @ infinite[1]
    nans = [np.isnan(each).astype(np.float32) for each in (x, y)]
    others = [(each != 0).astype(np.float32) for each in (x, y)]
    finite = [np.where(np.isfinite(each), each, 0) for each in (x, y)]
    return (
        finite[0] @ finite[1]
        + np.where(count + balance > 0, np.inf, 0)
        - np.where(count - balance > 0, np.inf, 0)
        + np.where(nans[0] @ others[1] + others[0] @ nans[1] > 0, np.nan, 0)
    )


def _matrices(factor: Datum, order: Sequence[int], shape: Shape) -> Datum:
    return rearrange(lambda array: array.transpose(order).reshape(shape), factor)


def _magnitude(integers: Array) -> int:
    return max(int(integers.max()), -int(integers.min()))


def _any_undefined(value: Datum, axis: int) -> Array:
    return isinstance(value, Partial) and value.undefined.any(axis, keepdims=True)
