"""Bounds the indices that each iteration of a running loop will use, without running it.

A bound is a float, or an array of floats with an entry for each iteration. It is infinite where
nothing is known.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from transformd.interpreter.executor.values import Array, Datum
from transformd.ir.core import INDEX, AffineMap, Operation, Value
from transformd.ir.core.affine_expr import AffineExpr, Binary, Constant, Dim, Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import affine, arith
from transformd.ir.interfaces.loop_like import LoopLike
from transformd.ir.interfaces.subset import Subset


class Interval(NamedTuple):
    """Both ends belong to it."""

    low: Array
    high: Array


_ANYTHING = Interval(-math.inf, math.inf)


def _sum(x: Interval, y: Interval) -> Interval:
    return Interval(x.low + y.low, x.high + y.high)


def _hull(corners: Sequence[Array]) -> Interval:
    return Interval(reduce(np.minimum, corners), reduce(np.maximum, corners))


def _product(x: Interval, y: Interval) -> Interval:
    return _hull([one * other for one in x for other in y])


def _quotient(rounding: np.ufunc) -> Callable[[Interval, Interval], Interval]:
    def divide(x: Interval, y: Interval) -> Interval:
        if not np.all(y.low > 0):
            return _ANYTHING
        return _hull([rounding(one / other) for one in x for other in y])

    return divide


def _least(x: Interval, y: Interval) -> Interval:
    return Interval(np.minimum(x.low, y.low), np.minimum(x.high, y.high))


def _greatest(x: Interval, y: Interval) -> Interval:
    return Interval(np.maximum(x.low, y.low), np.maximum(x.high, y.high))


_OPERATORS: dict[str, Callable[[Interval, Interval], Interval]] = {
    "+": _sum,
    "*": _product,
    "floordiv": _quotient(np.floor),
    "ceildiv": _quotient(np.ceil),
    "mod": lambda x, y: Interval(0.0, y.high - 1),
}
_DEEPEST = 100


class Intervals:
    """`values` holds what was computed outside `loop`, and `known` bounds its own variables."""

    def __init__(
        self, loop: Operation, values: Mapping[object, Datum], known: dict[Value, Interval]
    ) -> None:
        self._loop, self._values, self._known = loop, values, known
        self._depth = 0

    def box(self, subset: Subset) -> list[Interval]:
        """For each axis, the first and the last index of the subset."""
        if subset.map is None:
            offsets = [*map(self.of, subset.offsets)]
        else:
            offsets = self._applied(subset.map, subset.offsets)
        box = []
        for offset, size, stride in zip(offsets, subset.sizes, subset.strides, strict=True):
            steps = Interval(0.0, self.of(size).high - 1)
            is_dense = constant_int(stride) == 1
            box.append(_sum(offset, steps if is_dense else _product(steps, self.of(stride))))
        return box

    def of(self, index: OpFoldResult) -> Interval:
        if isinstance(index, int):
            return Interval(float(index), float(index))
        if index not in self._known:
            self._depth += 1
            self._known[index] = self._derived(index) if self._depth < _DEEPEST else _ANYTHING
            self._depth -= 1
        return self._known[index]

    def _derived(self, value: Value) -> Interval:
        op = value.op
        if value.type is not INDEX:
            return _ANYTHING
        if not self._loop.defines_inside(value):
            outer = self._values[value]
            return self.of(int(outer)) if isinstance(outer, int | np.integer) else _ANYTHING
        if (number := constant_int(value)) is not None:
            return self.of(number)
        if isinstance(op, affine.Apply | affine.Min | affine.Max):
            results = self._applied(op.map, op.operands)
            return reduce(_least if isinstance(op, affine.Min) else _greatest, results)
        if isinstance(op, arith.AddI | arith.MulI):
            return reduce(
                _sum if isinstance(op, arith.AddI) else _product, map(self.of, op.operands)
            )
        return _ANYTHING if op else self._counted(value)

    def _counted(self, variable: Value) -> Interval:
        assert variable.block
        loop = LoopLike.of(variable.block.parent)
        for each in (loop and loop.ranges()) or ():
            if each.variable is variable and not each.is_unsigned:
                start = reduce(_greatest, self._applied(*each.lower))
                last = reduce(_least, self._applied(*each.upper)).high - 1
                step = self.of(each.step)
                if np.all(start.low == start.high) and np.all(step.low == step.high):
                    last = start.low + np.floor((last - start.low) / step.low) * step.low
                return Interval(start.low, last)
        return _ANYTHING

    def _applied(self, map: AffineMap, operands: Sequence[OpFoldResult]) -> list[Interval]:
        def evaluate(expr: AffineExpr) -> Interval:
            if isinstance(expr, Dim | Symbol):
                return self.of(operands[expr.position + map.num_dims * isinstance(expr, Symbol)])
            if isinstance(expr, Constant):
                return self.of(expr.value)
            assert isinstance(expr, Binary)
            return _OPERATORS[expr.operator](evaluate(expr.lhs), evaluate(expr.rhs))

        return [evaluate(expr) for expr in map.results]
